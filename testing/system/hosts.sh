#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# shellcheck disable=SC2029
# Jobs on three hosts, over TCP. Each host is a set of namespaces, and their network leads nowhere
# else. All of it lives below one process, the first of its PID namespace, and ends with that.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/dat.sh"

if (($$ != 1)) || [[ ${1:-} != --inside ]]; then
    isolate=(setpriv --pdeathsig KILL unshare --net --uts --ipc --pid --mount-proc --kill-child)
    ((EUID == 0)) || isolate+=(--map-root-user)
    if [[ $MPI == other ]]; then
        skip "several hosts" "needs the mpirun of Open MPI, MPICH or Intel MPI"
    elif ! PATH=$PATH:/usr/sbin "${isolate[@]}" sh -c 'mount -t sysfs none /sys && hash pgrep &&
            ip link add type bridge && ip link add type veth' 2>/dev/null; then
        skip "several hosts" "needs iproute2, procps, and the right to make namespaces and links"
    else
        cd "$BUILD" && PATH=$PATH:/usr/sbin "${isolate[@]}" \
            bash "$SOURCE/testing/system/hosts.sh" --inside
        exit
    fi
    finish
fi

# Stands in for ssh, and like it passes on no environment but what a login would set.
cat >ssh <<END
#!/bin/sh
while [ "\${1#-}" != "\$1" ]; do shift; done
host=\$(cat "$SCRATCH/\$1.pid") && shift &&
    exec setsid --wait nsenter --target "\$host" --net --uts --ipc --mount --root --wd \\
        env -i PATH="$PATH" HOME="$SCRATCH" TMPDIR="$SCRATCH" LD_LIBRARY_PATH="${LD_LIBRARY_PATH:-}" sh -c "\$*"
END
chmod +x ssh
PATH=$SCRATCH:$PATH

# boot NAME ADDRESS PID: makes a host of that process's namespaces.
boot() {
    echo "$3" >"$1.pid" && ip link add "to-$1" type veth peer name eth0 netns "$3" &&
        ip link set "to-$1" master switch up &&
        ssh "$1" "hostname $1 && mount -t sysfs none /sys && mount -t tmpfs none /dev/shm &&
                  ip link set lo up && ip address add $2/24 dev eth0 && ip link set eth0 up"
}

# add_host NAME ADDRESS
add_host() {
    local pid
    read -r pid < <(unshare --net --uts --ipc --mount sh -c 'echo $$; exec sleep infinity') &&
        boot "$1" "$2" "$pid"
}

# The cases run on ash, which also has the switch.
printf '%s\n' "127.0.0.1 localhost" "10.0.0.1 ash" "10.0.0.2 birch" "10.0.0.3 cedar" >names
if ! { mount --bind names /etc/hosts && ip link add switch up type bridge &&
    boot ash 10.0.0.1 $$ && add_host birch 10.0.0.2 && add_host cedar 10.0.0.3; }; then
    echo "Bail out! The hosts could not be set up."
    exit 1
fi

unset "${!SLURM_@}" "${!PBS_@}" "${!LSB_@}"
export OMPI_MCA_btl=self,vader,tcp UCX_TLS=self,tcp FI_PROVIDER=tcp
# No host knows that the others use the same cores.
export OMPI_MCA_mpi_yield_when_idle=1

# on_hosts HOST[:SLOTS],...: prints mpirun's options. Intel's reads slots only from a file.
on_hosts() {
    case $MPI in
    openmpi) echo --host "$1" ;;
    mpich) echo -hosts "$1" ;;
    intel) tr , '\n' <<<"$1" >"$SCRATCH/$1" && echo -machinefile "$SCRATCH/$1" ;;
    esac
}
read -ra IN_BLOCKS < <(on_hosts ash:2,birch:1,cedar:3)
# The host with fewer ranks is the last, or Open MPI 5.0.7 fails in MPI_Init().
if [[ $MPI == openmpi ]]; then
    BY_NODE=(--map-by node)
    IN_TURN=(--host "ash:2,birch:2,cedar:1" "${BY_NODE[@]}")
else
    BY_NODE=()
    read -ra IN_TURN < <(on_hosts ash,birch,cedar,ash,birch)
fi
OPTIONS=(--device cpu --kernel blas --threads 1)

# across OPTION...: xhpl with two ranks on ash, one on birch and three on cedar.
across() {
    mpi 6 "${IN_BLOCKS[@]}" "$XHPL" "${OPTIONS[@]}" "$@"
}

# fails_across STATUS OPTION...: on several hosts, Intel's mpirun returns a status of its own.
fails_across() {
    local status=0
    across "${@:2}" >out 2>err || status=$?
    [[ $status == "$1" || ($MPI == intel && $status == @(141|255)) ]] || fail "status $status, not $1"
}

# ranks_are_on HOST...
ranks_are_on() {
    same "$(sed -En 's/^Rank [0-9]+ *: ([a-z]+),.*/\1/p' out | xargs)" "$*" "the ranks' hosts"
}

bytes_sent_to() {
    cat "/sys/class/net/to-$1/statistics/tx_bytes"
}

spans_hosts() {
    local before
    before=$(bytes_sent_to birch)
    expect 0 across -N 7,100 --nb 16 -P 2,3,6,1 -Q 3,2,1,6 --json r.json --trace t.json &&
        has_lines 8 PASSED && agrees_with_reference r.json 8 &&
        ranks_are_on ash ash birch cedar cedar cedar &&
        same "$(jq -r '.ranks[].host' r.json | tail -n 6 | xargs)" "ash ash birch cedar cedar cedar" &&
        has '"rank 5 on cedar' t.json && (($(bytes_sent_to birch) - before > 8 * 100 * 100))
}
check "grids that span hosts have the reference's norms" spans_hosts

# The first panels travel in several pieces. The file's folder is another on the far hosts.
broadcasts() {
    dat 6=1000 8=150 9=1 11=1 12=6 "23=0 1 2 3 4 5 6" 3=results.txt 4=8 &&
        ssh birch mount -t tmpfs none "$PWD" && ssh cedar mount -t tmpfs none "$PWD" &&
        expect 1 ssh cedar test -e "$PWD/HPL.dat" && expect 0 across --json r.json &&
        has_lines 7 PASSED results.txt && agrees_with_reference r.json 7 &&
        same "$(jq .settings.bcast r.json | xargs)" "0 1 2 3 4 5 6" &&
        same "$(ssh birch ls -A "$PWD")$(ssh cedar ls -A "$PWD")" "" "files on the far hosts"
}
check "so has every broadcast, from an HPL.dat that only rank 0's host has" broadcasts

# A host's ranks need not be neighbours. MPICH takes a host that is listed twice for two.
ranks_nodes() {
    unset PRTE_MCA_rmaps_default_mapping_policy # or Open MPI 5 would ignore the hosts' slots
    expect 0 mpi 5 "${IN_TURN[@]}" "$XHPL" "${OPTIONS[@]}" -N 257 --each-node --json r.json &&
        ranks_are_on ash birch cedar ash birch && agrees_with_reference r.json 3 &&
        same "$(jq -r '[.node, .ranks[].host] | join(" ")' r.json | sort | xargs)" "0 ash 1 birch 2 cedar" &&
        same "$(grep ^Ranking out | grep -Eo 'ash|birch|cedar' | sort | xargs)" "ash birch cedar"
}
check "--each-node solves on every host" ranks_nodes

counts_hosts() {
    expect 0 across --doctor && has '6 ranks on 3 nodes' &&
        fails_across 1 -N 100 -P 1 -Q 2 --each-node && has 'the smallest node has 1' err
}
check "it knows how many hosts there are, and the smallest" counts_hosts

# Only what goes to birch is slowed.
names_a_slow_link() {
    tc qdisc add dev to-birch root tbf rate 10mbit burst 16k latency 1s || return
    fails_across 4 --doctor --strict
    local status=$?
    tc qdisc del dev to-birch root && ((status == 0)) && has '^Fine   : Links: 3 nodes, in pairs' &&
        has_lines 1 '^Problem: Links' && has "^Problem: Links: birch's link gave at most 0.00[01]"
}
if tc qdisc add dev to-birch root tbf rate 1gbit burst 1m latency 1s 2>/dev/null &&
    tc qdisc del dev to-birch root; then
    check "--doctor names the host with a slow link" names_a_slow_link
else
    skip "--doctor names the host with a slow link" "needs tc, and a kernel with tbf"
fi

passes_settings_on() {
    unset PRTE_MCA_rmaps_default_mapping_policy
    HPL_MPIRUN="mpirun ${IN_BLOCKS[*]}" HPL_KERNEL=blas HPL_DEVICE=cpu CPU_CORES_PER_GPU=1 \
        expect 0 limited "$RUN_LINPACK" -N 64 --nb 16 -P 2 -Q 3 --json r.json &&
        agrees_with_reference r.json 1 && ranks_are_on ash ash birch cedar cedar cedar &&
        has_lines 6 '^Rank .* 1 thread, cpu .blas' &&
        same "$(jq -r '.ranks[].binding' r.json | grep -c '^by socket.* from CPU_CORES_PER_GPU')" 6
}
check "run_linpack passes its settings to the far hosts" passes_settings_on

# Each host has one slot.
spreads_more_ranks_than_slots() {
    unset OMPI_MCA_rmaps_base_oversubscribe PRTE_MCA_rmaps_default_mapping_policy
    HPL_MPIRUN="mpirun $(on_hosts ash,cedar)" \
        expect 0 limited "$RUN_LINPACK" "${OPTIONS[@]}" -N 64 -P 2 -Q 2 &&
        has_lines 2 '^Rank .*: ash' && has_lines 2 '^Rank .*: cedar' && has PASSED
}
check "run_linpack spreads the ranks over hosts that have too few slots" spreads_more_ranks_than_slots

# The slots in a file of Intel's outrank a count for each node.
fills_each_node() {
    local hosts="-hosts ash,cedar"
    [[ $MPI == intel ]] || hosts=$(on_hosts ash:2,cedar:3)
    HPL_MPIRUN="mpirun $hosts ${BY_NODE[*]}" \
        expect 0 limited "$RUN_LINPACK" "${OPTIONS[@]}" -N 64 --each-node -P 1 -Q 2 &&
        has_lines 2 '^Rank .*: ash' && has_lines 2 '^Rank .*: cedar' && has_lines 2 PASSED
}
check "run_linpack --each-node starts P x Q ranks on every host" fills_each_node

# soon COMMAND...: waits until it succeeds.
soon() {
    local deadline=$((SECONDS + 60))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*" || return
        sleep 0.1
    done
}

# This namespace has no processes but the test's own.
job_is_gone() {
    ! pgrep --runstates D,R,S,T '^(xhpl|orted|prted|hydra)' >/dev/null
}

loses_a_rank() {
    across -N 64 --nb 16 --duration 1h --json r.json >out 2>err &
    local job=$! status=0
    soon test -s r.json && kill -KILL "$(pgrep --ns "$(<../birch.pid)" --nslist uts -x xhpl)" || return
    wait "$job" || status=$?
    ((status != 0 && status != 124)) || fail "status $status" || return
    soon job_is_gone && agrees_with_reference r.json 1 && lacks 'End of Tests'
}
check "a rank killed on a far host ends the job, which keeps its results" loses_a_rank
finish
