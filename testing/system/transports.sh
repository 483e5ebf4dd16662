# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# Every transport gives the reference's norms and is named, and shared memory fails safely.
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/dat.sh"
. "$SOURCE/testing/system/faulty.sh"
. "$SOURCE/testing/system/rig.sh"

export HPL_THREADS=1 CUDASIM_MEMORY_MIB=64
small=(-N 257 --nb 32 --json json)

# used NAME COUNT: that many tests passed with the reference's norms, all on that transport.
used() {
    agrees_with_reference json "$2" && same "$(jq -r .transport json | uniq)" "$1" transport
}

# gives NAME PROGRAM OPTION...
gives() {
    expect 0 mpi 4 "${@:2}" "${small[@]}" -P 2,1,4 -Q 2,4,1 && used "$1" 3 && has "^Transport: $1 "
}
check "ranks of one node share memory by default" gives shared "$XHPL" --device cpu
check "--transport messages" gives messages "$XHPL" --device cpu --transport messages
if [[ -x $XHPL_SIM ]]; then
    on_gpu=(env CUDASIM_GPU_AWARE_MPI=1 "$XHPL_SIM" --cpu-share 0 --strip 8)
    check "so do simulated GPUs, though MPI takes their memory" gives shared "${on_gpu[@]}"
    check "they take messages" gives messages "${on_gpu[@]}" --transport messages --gpu-aware-mpi off
    check "--gpu-aware-mpi on wins over auto" gives gpu-aware "${on_gpu[@]}" --gpu-aware-mpi on
    check "--transport shared wins over that" \
        gives shared "${on_gpu[@]}" --gpu-aware-mpi on --transport shared
else
    skip "simulated GPUs take each transport" "this build has no CUDA"
fi

alone() {
    expect 0 limited "$XHPL" --device cpu "${small[@]}" && used none 1 && has '^Transport: none'
}
check "one rank has no transport" alone

# sent NODE...: the pairs that send data in a 1x4 grid, whose ranks are on those nodes. The matrix is
# one panel, so rank 0 is the only root.
sent() {
    RIG_SENDS=$PWD/sends expect 0 rig "${@/#/RIG_NODE=}" -- --device cpu -N 64 --nb 64 -P 1 &&
        touch sends && sort -u sends | tr ' ' '>' | xargs
}

enters_once() {
    same "$(sent 0 0 1 1)" "0>2" && has '^Transport: shared .*MPI between nodes' && rm sends &&
        same "$(sent 0 0 0 0)" ""
}
check "a panel enters each node once, and takes no message inside one" enters_once

# limited_files KIB OPTION...: a limit on the size of files applies to shared memory too.
limited_files() {
    # shellcheck disable=SC2016 # for the inner shell
    OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo expect 0 mpi 2 \
        bash -c 'ulimit -f "$0" && exec "$@"' "$1" "$XHPL" --device cpu --json json -P 1 "${@:2}"
}

refused_at_start() {
    limited_files 64 -N 257 --transport shared && used messages 1 && has '^Transport: messages' &&
        has '^Warning: using messages in place of shared memory: .*cannot create .*too large'
}

refused_when_large() {
    limited_files 256 -N 100,1000 --nb 64 && agrees_with_reference json 2 &&
        same "$(jq -r .transport json | xargs)" "shared messages" &&
        has_lines 1 '^Warning: this test used messages in place of shared memory: .*too large' err
}
# Intel MPI and MPICH 5 need larger files of their own.
if [[ $MPI != openmpi ]] && ! limited_files 64 -N 16 --transport messages >/dev/null; then
    skip "without shared memory the job takes messages" "this MPI cannot start under ulimit -f"
else
    check "without shared memory the job takes messages, and says why" refused_at_start
    check "so does a test whose buffers are too large for it" refused_when_large
fi

# The job is killed while its segments are mapped. They have no name that could outlast it.
leaves_nothing() {
    faulty 1 2 FAULT=stuck --device cpu -N 100,257 --nb 16 -P 1 >out 2>err &
    within 60 test -e stuck || return
    local pids
    mapfile -t pids < <(ranks)
    grep ' rw-s ' "/proc/${pids[0]}/maps" >mapped
    kill -KILL "${pids[@]}"
    wait
    none_left && has 'memfd:hpl-offload \(deleted\)' mapped &&
        ! grep -i hpl mapped | grep /dev/shm
}
check "a killed job leaves no segment behind" leaves_nothing

notes_bcast_6() {
    dat 6=100 23=6 && expect 0 limited "$XHPL" --device cpu && has '^Note   : BCAST 6 takes the route'
}
check "BCAST 6 says which route it takes" notes_bcast_6

check "a peer that falls behind loses no data" expect 0 mpi 3 "$BUILD/testing/system/slow-peer"
finish
