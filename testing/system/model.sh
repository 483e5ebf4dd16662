# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# The simulator's paced mode. Its clock is virtual, so none of this depends on the machine's load.
. "$(dirname "$0")/lib.sh"

unset CUDA_VISIBLE_DEVICES "${!CUDASIM_@}"

# seconds RANKS ARGUMENT...
seconds() {
    mpi "$1" "$BUILD/testing/hpl-model" "${@:2}" | tee -a out | awk '$1 == "modelled" { print $6 }'
}

holds() {
    awk "BEGIN { exit !($1) }" || fail "not true: $1"
}

# A card whose times can be worked out by hand: 47.1 Tflop/s, 50 GB/s and a panel at 100 Gflop/s.
SIMPLE=(--costs "$SOURCE/testing/cudasim/simple.json")

# The panel's arithmetic is the sum of m NB^2 over the steps: 0.38655 s. Pivots add 0.01638 s, the
# round trips 0.0012 s and the link 0.01208 s. The card's work adds a tenth of the panel's at most.
by_hand() {
    local s
    s=$(seconds 1 -N 8192 --nb 1024 --strip 1024 "${SIMPLE[@]}") &&
        has '^Modelled, not measured.* 100 Gflop/s' && holds "$s > 0.41621 && $s < 0.41621 + 0.04"
}
check "with whole panels the time is the panel's formula" by_hand

# near TFLOPS N OPTION...: the modelled rate is within 3% of that.
near() {
    local s
    s=$(seconds 1 -N "${@:2}") && holds "($s * $1e12 / (2 / 3 * $2 ^ 3) - 1) ^ 2 < 0.03 ^ 2"
}

measured_runs() {
    near 38.9 49152 && near 41.8 65536 && near 44.1 92160 && near 44.1 100311 && near 46.4 120000 &&
        near 34.9 65536 --nb 256 && HPL_CUDA_PIECE_MS=5000 near 45.5 65536 &&
        HPL_CUDA_PIECE_MS=5000 near 45.8 65536 --nb 2048 &&
        HPL_CUDA_PIECE_MS=5000 near 48.8 92160 --nb 2048
}
check "the built-in card gives the rates that an H100 measured, within 3%" measured_runs

shared_link() {
    holds "$(seconds 1 -N 16384 --cards-per-link 2) > $(seconds 1 -N 16384) + 8 * 16384 ^ 2 / 2 / 55.1e9"
}
check "a shared link adds at least the time of the panels' downloads" shared_link

# At DGEMM's rate, N = 40960 takes 0.8793 s.
look_ahead() {
    local with without
    with=$(seconds 1 -N 40960 --nb 1024) && without=$(seconds 1 -N 40960 --nb 1024 --depth 0) &&
        holds "$with > 0.8793 && $with < 0.8793 / 0.65 && $without > 1.1 * $with"
}
check "look-ahead hides the panel" look_ahead

pieces() {
    local chosen uncut
    chosen=$(seconds 1 -N 40960 --priority between-kernels) &&
        uncut=$(HPL_CUDA_PIECE_MS=1000 seconds 1 -N 40960 --priority between-kernels) &&
        holds "$uncut > 1.1 * $chosen"
}
check "where urgent work waits for a kernel's end, the warm-up's pieces let it in" pieces

# On a 1x2 grid one panel must arrive before the next is factored. With one strip for each, these add
# up: L's 4 N^2 bytes and the patches' 16 N NB through the network or the receiver's core, 0.121 s;
# L over the link on its way down, 0.021 s; the pivots, 0.033 s. The cards' work adds 0.062 s at most,
# and so do the other copies, which are all that shared memory leaves: 0.049 s.
whole_panels() {
    seconds 2 -N 16384 --nb 512 --strip 512 --panel-gflops 1000000 "${SIMPLE[@]}" "$@"
}

costs_bytes() {
    local s
    s=$(whole_panels "$@") && holds "$s > 0.175 && $s < 0.175 + 0.062"
}
check "messages between nodes cost their bytes" costs_bytes --ranks-per-node 1 --network-gbs 10
check "a message inside a node costs its receiver a copy" \
    costs_bytes --transport messages --network-gbs 1000

costs_notices() {
    local s
    s=$(whole_panels --network-gbs 1) && holds "$s > 0.054 && $s < 0.054 + 0.062 + 0.049"
}
check "shared memory costs only its notices" costs_notices

# 2/3 N^3 at the DGEMM rate of two cards is 15.57 s, and at that of four, for N = 184320, 22.16 s.
keeps_target() {
    local s
    s=$(seconds "${@:3}" "${SIMPLE[@]}") && holds "$s > $1 && $s < $1 / $2"
}
check "1x2 reaches 93% of DGEMM" keeps_target 15.57 0.93 2 -N 130048
check "2x2 reaches 93% of DGEMM" keeps_target 22.16 0.93 4 -P 2 -N 184320

# At the summed rates of two cards, 47.1 and 18.84 Tflop/s, N = 102400 takes 10.86 s.
check "--balance gives unlike cards 88% of their summed DGEMM" \
    keeps_target 10.86 0.88 2 -N 102400 --gpu-gflops 47100,18840 --balance auto

# 2/3 N^3 at 1 Tflop/s is 2.932 s, and the panels' N^2 NB / 2 at 100 Gflop/s is 0.344 s. The solves
# cost 0.069 s; pivots, swaps and packing, less than 0.2 s.
cpu_alone() {
    local s
    s=$(seconds 1 -N 16384 --nb 256 --use cpu "${SIMPLE[@]}") && holds "$s > 3.276 && $s < 3.345 + 0.2"
}
check "the panel and the CPU's update take turns on the cores" cpu_alone

# N = 40960 takes 45.8 s at the DGEMM rate of either.
together() {
    local s
    s=$(seconds 1 -N 40960 --gpu-gflops 1000 --use auto) &&
        holds "$s > 45.8 / 2 && $s < 45.8 / 2 / 0.7"
}
check "a card as fast as the CPU shares the work with it" together

repeats() {
    local first second
    first=$(seconds 4 -P 2 -N 4096) && second=$(seconds 4 -P 2 -N 4096) && holds "$first > 0" &&
        same "$second" "$first" && has_lines 1 '^modelled 2x2' <(sort -u out)
}
check "a 2x2 grid gives the same figures twice" repeats

finish
