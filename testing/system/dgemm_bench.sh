# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# dgemm_bench on the CPU, and on the simulator if the build has it.
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/sim.sh"

BENCH=$BUILD/bin/dgemm_bench
BENCH_SIM=$BUILD/testing/dgemm_bench-sim
RATE='[0-9]+\.[0-9]+'

on_cpu() {
    expect 0 limited "$BENCH" --device cpu --threads 3 -m 301 -n 1,77 -k 1,33 --strip 16 \
        --repeat 2 --verify --json json &&
        has_lines 4 "^update 301 x (1|77) x (1|33), rank 0: $RATE Gflop/s \(bare DGEMM $RATE\), verified$" &&
        has_lines 3 "^panel 301 x 16 on [123] threads, rank 0: $RATE Gflop/s$" && lacks '^link' &&
        holds 'all(.gflops > 0) and map(.correct // .threads) == [true, true, true, true, 1, 2, 3]'
}
check "every shape is measured and verified, and the panel on each thread count" on_cpu

bad_usage() {
    expect 1 limited "$BENCH" -k 0 && has '-k is "0"' err &&
        expect 3 limited "$BENCH" -m 8 -n 8 --json missing/json && has 'cannot open' err &&
        expect 3 limited "$BENCH" --device cpu -m 16000000 -n 16000000 -k 1 && has 'cannot allocate' err
}
check "bad usage, an unwritable file and too large a shape are refused" bad_usage

files() {
    local brief=(--device cpu --threads 1 -m 8 -n 8 -k 1 --repeat 1)
    expect 0 limited "$BENCH" "${brief[@]}" --json - && [[ ! -e - ]] && has '^update 8 x 8' err &&
        mv out json && holds 'map(.kind) == ["update", "panel"]' && cp json kept &&
        expect 1 limited "$BENCH" --costs json && has 'not a file of costs' err && cmp json kept &&
        expect 1 mpi 1 "$BENCH" "${brief[@]}" --json out && has 'would overwrite' err
}
check "--json - has stdout to itself, and no output destroys another" files

if [[ ! -x $BENCH_SIM ]]; then
    skip "dgemm_bench on a GPU" "no CUDA in this build"
    finish
fi
SHAPE=(-m 300 -n 400 -k 24 --threads 1 --repeat 2 --verify --json json)

unlike_ranks() {
    expect 0 mpi 1 "$BENCH_SIM" "${SHAPE[@]}" --cpu-share 0 : -np 1 "$BENCH_SIM" --device cpu --threads 2 &&
        has_lines 2 '^update 300 x 400 x 24, .*bare.*verified' && has_lines 1 '^link' &&
        has "^link, rank 0: $RATE GB/s to the GPU, $RATE GB/s from it" && has_lines 3 '^panel'
}
check "under mpirun each rank has a line, and a GPU's has its link" unlike_ranks

# from_host FILTER OPTION...
from_host() {
    CUDASIM_MEMORY_MIB=4 expect 0 limited "$BENCH_SIM" "${SHAPE[@]}" "${@:2}" &&
        has "from host memory \(GPU $RATE, CPU $RATE\), verified" && holds ".[0].cpu_share | $1"
}
check "beyond the cap C streams" from_host '. == 0' --gpu-memory 200K --cpu-share 0
check "the CPU takes the share that it is given" from_host '. * 10 == 3' --cpu-share 0.3
check "or one of its own finding" from_host '. != null' --gpu-memory 200K

# wrong OPTION...
wrong() {
    CUDASIM_FAULT=wrong-later expect 2 limited "$BENCH_SIM" "${SHAPE[@]}" --cpu-share 0 "$@" &&
        has INCORRECT && holds '.[0].correct == false'
}
check "a wrong product fails --verify" wrong
check "so does a streamed one" wrong --gpu-memory 200K

too_small() {
    expect 3 limited "$BENCH_SIM" "${SHAPE[@]}" --gpu-memory 20K && has 'even with C in host' err
}
check "a cap that L alone passes is refused" too_small

finish
