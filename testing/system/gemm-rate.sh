# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# Every figure that rests on a GPU's DGEMM rate takes the sustained one. testing/rig/brief_gemm.c
# invents that rate, and makes it rise with k; testing/unit/test_gemm_rate.c tests the measurement.
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/sim.sh"

export RIG_GPU_GEMM=1e12 HPL_CPU_SHARE=0 CUDASIM_MEMORY_MIB=8192

# measured DEPTHS: those of the run's measurements, in order.
measured() {
    same "$(sed -En 's/^rig: DGEMM at k=([0-9]+) for 2 s$/\1/p' err | xargs)" "$1" "depths measured"
}

profile() {
    sim 0 1 -N 29 --nb 16,32,2048 --profile && measured "1024 16 1024 2048" &&
        holds 'map(.phases | [.dgemm_k, .dgemm_gflops]) == [[1024, 1000], [1024, 1000], [2048, 2000]]' &&
        holds 'all(.phases | .dgemm_order == 16384 and .dgemm_too_small == false)' &&
        has "% of DGEMM's 2000.00 Gflop/s \(m=n=16384, k=2048 per GPU\)" && lacks 'too high'
}
check "--profile takes the better of NB and k=1024" profile

each_gpu_once() {
    CUDASIM_DEVICES=2 sim 0 3 -N 29 --nb 1024 --profile && measured "1024 1024" &&
        holds '.[0].phases.dgemm_gflops == 2000'
}
check "a GPU that ranks share counts once" each_gpu_once

small_product() {
    sim 0 1 -N 29 --profile --gpu-memory 8M && has 'That share may be too high' &&
        holds '.[0].phases | .dgemm_too_small and .dgemm_order < 1024' &&
        sim 0 1 -N 29 --profile --device cpu --threads 1 && lacks 'too high' &&
        holds '.[0].phases.dgemm_too_small == false'
}
check "a share of a product that had to be small says so" small_product

dry_run() {
    sim 0 1 -N 9000 --dry-run && has '^Duration: .* 1000.0 Gflop/s that sustained DGEMM' &&
        sim 0 2 -N 9000 --dry-run && has '^Duration: .* 500.0 Gflop/s that sustained DGEMM'
}
check "--dry-run takes a rank's part of the sustained rate" dry_run

doctor() {
    sim 0 2 --doctor && has_lines 1 '^Fine   : GPU: .*, 1000 Gflop/s in sustained DGEMM'
}
check "--doctor measures each GPU once" doctor

preamble() {
    sim 0 1 -N 29 --cpu-share auto && measured "" && has '^Offload: CPU share auto; in bursts' &&
        lacks '^Offload: .*Gflop/s'
}
check "an ordinary run neither waits for that rate nor prints a burst's" preamble

suggest() {
    sim 0 2 --suggest && measured "" && has '^Warning: 2 ranks share a GPU' err &&
        sim 0 2 --suggest --time 1s --threads 1 && measured 1024
}
check "--suggest measures it only for --time" suggest

bench() {
    expect 0 limited "$BUILD/testing/dgemm_bench-sim" -m 300 -n 400 -k 256,512 --threads 1 --repeat 1 \
        --json json && holds 'map(select(.kind == "update") | [.bare_k, .bare_gflops]) == [[256, 250], [512, 500]]'
}
check "dgemm_bench's bare DGEMM is the same measurement, at each k that it is given" bench

finish
