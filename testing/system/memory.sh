#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# A test that cannot fit is skipped before it allocates, and the largest N that it names is true.
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

largest_n() {
    grep -Eio 'largest N[^0-9]*[0-9]+' out | grep -Eo '[0-9]+$' | head -n 1
}

# between LOW VALUE HIGH
between() {
    (($1 <= ${2:-0} && ${2:-0} <= $3)) || fail "$2 is not between $1 and $3"
}

node_is_too_small() {
    local total_kib
    total_kib=$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)
    expect 3 limited "$XHPL" --device cpu -N 2000000000,100 && has_lines 1 PASSED &&
        has "ranks on its node need" && n=$(largest_n) &&
        between $((100 << 20)) $((8 * n * n)) $((total_kib << 10))
}
check "a test beyond the node's memory is skipped, and the sweep goes on" node_is_too_small

# If each rank were checked alone, four would be allowed twice the N of one.
ranks_share_the_node() {
    local alone
    expect 3 limited "$XHPL" --device cpu -N 50000000 && alone=$(largest_n) &&
        expect 3 mpi 4 "$XHPL" --device cpu -N 50000000 &&
        between $((alone * 3 / 4)) "$(largest_n)" $((alone * 5 / 4))
}
check "the ranks of a node are added up" ranks_share_the_node

surplus_ranks_take_nothing() {
    local alone
    expect 3 limited "$XHPL" --device cpu -N 50000000 && alone=$(largest_n) &&
        expect 3 mpi 2 "$XHPL" --device cpu -N 50000000 -P 1 -Q 1 &&
        between $((alone * 7 / 8)) "$(largest_n)" $((alone * 9 / 8))
}
check "surplus ranks take nothing" surplus_ranks_take_nothing

# Intel MPI's own shared memory takes 2 GiB of address space.
export I_MPI_FABRICS=ofi

under_ulimit() {
    local n
    export OPENBLAS_NUM_THREADS=1
    ulimit -d $((450 << 10)) && expect 3 limited "$XHPL" --device cpu -N 20000 &&
        has "ulimit -d" && n=$(largest_n) && between 1000 "$n" 7500 &&
        expect 0 limited "$XHPL" --device cpu -N $((n - 50)) && has PASSED
}
if grep -q __asan_init "$XHPL"; then
    skip "the largest N under ulimit runs" "the sanitizer needs unlimited address space"
else
    check "the largest N under ulimit runs" under_ulimit
fi

# The simulated card is slow, so auto would move most columns to a host that has no room for them.
auto_share_needs_no_more() {
    local alone run=(limited "$XHPL_SIM" --device cuda -N 200000 --nb 64 --threads 1)
    export OPENBLAS_NUM_THREADS=1
    ulimit -d $((900 << 10)) && expect 3 "${run[@]}" --cpu-share 0 && has "ulimit -d|its node" &&
        alone=$(largest_n) && expect 3 "${run[@]}" --cpu-share auto &&
        between $((alone * 49 / 50)) "$(largest_n)" $((alone * 51 / 50))
}
if [[ -x $XHPL_SIM ]] && ! grep -q __asan_init "$XHPL"; then
    check "an automatic CPU share fits wherever none does" auto_share_needs_no_more
else
    skip "an automatic CPU share fits wherever none does" "it needs the simulator, and no sanitizer"
fi

# Under each limit it passes, or names the limit. `timeout` gives it a process group of its own.
never_hangs() {
    local kib status outcomes=
    for kib in "${@:2}"; do
        status=0
        (ulimit "$1" "$kib" && TIME_LIMIT=20 limited "$XHPL" --device cpu -N 600 --threads 2) \
            >out 2>&1 || status=$?
        outcomes+=$status
        case $status in
        0) has PASSED ;;
        3) has "^>>> .*ulimit $1" && lacks 'MPI_ABORT|Signal: ' ;;
        124 | 137) fail "it hung under ulimit $1 $kib" ;;
        *) has "^Warning: ulimit $1 $kib" ;; # MPI itself failed
        esac || return
    done
    [[ $outcomes == 3*0 ]] || fail "the statuses were $outcomes"
}

# The limit that leaves room for the BLAS, but not for a matrix, depends on what MPI maps.
suggest_names_the_limit() {
    local kib
    for ((kib = 330000; kib < 500000; kib += 10000)); do
        (ulimit -d "$kib" && TIME_LIMIT=20 expect 3 limited "$XHPL" --device cpu --suggest --threads 2) &&
            has '^>>> .*ulimit -d' err && lacks '--memory' err || return
        grep -q 'the BLAS maps' err || break
    done
    has 'not even N=100 fits' err
}
if grep -q __asan_init "$XHPL"; then
    skip "no ulimit makes it hang" "the sanitizer needs unlimited address space"
elif grep -q 'define HAVE_MKL' "$BUILD/config.h"; then
    skip "no ulimit makes it hang" "MKL does not load under the lowest of these limits"
else
    check "no ulimit -v makes it hang" never_hangs -v 250000 445000 550000 650000 750000 2000000
    if [[ $MPI == intel ]]; then
        skip "no ulimit -d makes it hang" "Intel MPI's static data does not fit the lowest of these limits"
    else
        check "no ulimit -d makes it hang" never_hangs -d 100000 200000 260000 330000 400000 900000
        check "--suggest names the ulimit" suggest_names_the_limit
    fi
fi
finish
