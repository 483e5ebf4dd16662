# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# xhpl on the CUDA back end, under the simulator in checked mode.
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/dat.sh"
. "$SOURCE/testing/system/sim.sh"

export CUDASIM_MEMORY_MIB=40 CUDASIM_DEVICES=3 HPL_CPU_SHARE=0

# grids SEED STRIP NB BCASTS
grids() {
    dat 6="3 100 257" 8="$3" 11="1 1 2 2 2" 12="1 2 1 2 3" 23="$4" 25="0 1 2" &&
        CUDASIM_SEED=$1 sim 0 6 --device cuda --strip "$2" &&
        reference_norms $((45 * $(wc -w <<<"$4")))
}
check "five grids, seed 1: strips of 8, rings" grids 1 8 32 "0 1"
check "five grids, seed 2: odd blocks and strips, two rings" grids 2 5 23 "2 3"
check "five grids, seed 3: whole panels, long broadcasts" grids 3 64 64 "4 5"
check "five grids, seed 4: the solver's own strips, MPI's broadcast" grids 4 0 150 6

# Here solves go in blocks and broadcasts in chunks, and operations are timed.
traced() {
    CUDASIM_SEED=5 sim 0 4 --device cuda -N 1000 --nb 200 -P 1,2 -Q 1,2 --trace trace &&
        reference_norms 2 && has gemm trace && has trsm trace && has '"gpu strip upload"' trace
}
check "a larger problem, traced" traced

# The seed sets the order in which the queues run, and so which task gets which queue.
repeats() {
    local seed
    for seed in 1 2 3; do
        CUDASIM_SEED=$seed CUDASIM_MEMORY_MIB=100 sim 0 2 -N 1500 --nb 512 --strip 128 -P 1,2 -Q 1,1 &&
            reference_norms 2 && jq -c '[.residual, .norms]' json >>digits || return
    done
    has_lines 2 . <(sort -u digits)
}
check "results repeat to the last digit, in whichever order the work runs" repeats

lead() {
    sim 0 1 -N 1000 --nb 50 && holds '.[0].lead == 20' &&
        sim 0 1 -N 1000 --nb 50 --gpu-memory 9700K &&
        holds '.[0] | .offload.matrix_host_bytes == 0 and .lead > 1 and .lead < 20 and
            .offload.gpu_bytes <= .offload.gpu_bytes_limit' &&
        sim 0 1 -N 1000 --nb 50 --device cpu && holds '.[0].lead == 1'
}
check "the record has the lead, which follows the memory" lead

# The longest ring has 1.2 MiB, and the shortest 0.8.
short_ring() {
    export CUDASIM_FAULT=fragmented
    CUDASIM_MEMORY_MIB=8 sim 0 1 --device cuda -N 257 --nb 128 && reference_norms 1 &&
        holds '.[0].reproducible == false' &&
        CUDASIM_MEMORY_MIB=5 sim 3 1 --device cuda -N 257 --nb 128 && has 'cannot allocate 0.8 MiB'
}
check "a card that refuses the longest ring solves with the shortest" short_ring

# falls_back FAULT REASON
falls_back() {
    export CUDASIM_FAULT=$1
    sim 0 1 -N 29 && has "using the CPU: $2" && devices cpu && reference_norms 1 &&
        sim 3 1 -N 29 --device cuda && has "$2" err && lacks PASSED
}
while read -r fault reason; do
    check "$fault: auto takes the CPU and says why, and cuda refuses" falls_back "$fault" "$reason"
done <<'END'
no-driver no NVIDIA driver( |$)
stub-driver no NVIDIA driver: libcuda is the toolkit's stub
old-driver NVIDIA driver too old: it runs CUDA 11.4
no-cublas cuBLAS not found
cublas-fails starting cuBLAS
no-kernel no kernel for this card .*--with-cuda-arch=90
END

full_card() {
    CUDASIM_MEMORY_MIB=1 falls_back fragmented "cannot allocate .* of device memory"
}
check "so it is with a card that is full" full_card

mixed() {
    local options=(-N 257 --nb 32 -P "1,2" -Q "2,1" --json json)
    expect 0 mpi 1 "$XHPL_SIM" "${options[@]}" : \
        -np 1 env CUDASIM_FAULT=no-kernel "$XHPL_SIM" "${options[@]}" &&
        devices "cuda:0 Simulated GPU 0,cpu" && reference_norms 2
}
check "one rank on a GPU and one on the CPU solve together" mixed

visible() {
    CUDA_VISIBLE_DEVICES=2,1 sim 0 2 -N 29 &&
        devices "cuda:0 Simulated GPU 2,cuda:1 Simulated GPU 1" &&
        CUDA_VISIBLE_DEVICES=2 sim 0 2 -N 29 &&
        devices "cuda:0 Simulated GPU 2,cuda:0 Simulated GPU 2" &&
        CUDA_VISIBLE_DEVICES='' sim 0 1 -N 29 && has 'no CUDA device with CUDA_VISIBLE_DEVICES=""'
}
check "CUDA_VISIBLE_DEVICES is respected" visible

emulation() {
    CUBLAS_EMULATE_DOUBLE_PRECISION=1 CUBLAS_EMULATION_STRATEGY=eager \
        sim 0 1 --device cuda -N 100 --nb 16 && reference_norms 1
}
check "emulation stays off whatever the environment says" emulation

failed_allocation() {
    CUDASIM_FAULT=fragmented sim 3 2 --device cuda -N 1500,100 --nb 64 &&
        has 'cannot allocate .* of device memory' && reference_norms 1
}
check "after an allocation fails the sweep goes on" failed_allocation

unpinned() {
    CUDASIM_PINNED_MIB=1 sim 0 1 --device cuda -N 1000,1500 --nb 300 && reference_norms 2 &&
        has_lines 1 '^Warning: cannot pin .* staging buffers' err && has_lines 1 . err &&
        CUDASIM_PINNED_MIB=0 sim 3 1 --device cuda -N 100 && has 'pinning a staging buffer' err
}
check "where pinning fails it goes on through staging buffers, and says so once" unpinned

# A strip is 150 fills of the staging buffer, so its events wait on the host with the rest of it.
backlog() {
    CUDASIM_MEMORY_MIB=16 CUDASIM_PINNED_MIB=1 sim 0 1 --device cuda -N 1000 --nb 300 --strip 300 &&
        reference_norms 1 && has '^Warning: cannot pin' err
}
check "operations keep their order behind a large copy of unpinned memory" backlog

# One copy here is some 1,900 launches, and the simulator fails where a stream would block.
unpinned_link() {
    CUDASIM_MEMORY_MIB=16 CUDASIM_PINNED_MIB=1 expect 0 limited "$BUILD/testing/dgemm_bench-sim" \
        --device cuda -m 64 -n 64 -k 16 --repeat 1 --threads 1 && has '^link, rank 0' &&
        has '^Warning: cannot pin 1[0-9]\.. MiB' err
}
check "a large copy of unpinned memory never fills a stream" unpinned_link

gpu_aware() {
    CUDASIM_GPU_AWARE_MPI=1 sim 0 4 -N 257 --nb 32 -P 1,2,2 -Q 2,1,2 --gpu-aware-mpi on \
        --gpu-memory 600K --cpu-share 0.3 && reference_norms 3 &&
        holds 'all(.offload.gpu_aware_mpi and .transport == "gpu-aware")'
}
check "MPI gets device memory on request" gpu_aware

false_claim() {
    local options=(-N 100 --nb 16 --transport messages)
    export CUDASIM_GPU_AWARE_MPI=2
    sim 0 2 "${options[@]}" && has 'GPU-aware MPI off' && reference_norms 1 &&
        sim 70 2 "${options[@]}" --gpu-aware-mpi on && has 'MPI is given device memory' err
}
check "but never because it claims to take it" false_claim

lost_card() {
    expect 3 mpi 1 "$XHPL_SIM" -N 100 : -np 1 env CUDASIM_FAULT=illegal-address "$XHPL_SIM" -N 100 &&
        has 'rank 1 .*illegal memory access' err
}
check "a fault on one card ends the whole job" lost_card

wrong_product() {
    CUDASIM_FAULT=wrong-product sim 2 1 -N 100 && has 'wrong product in its check at start-up' err &&
        lacks 'WR|PASSED' && CUDASIM_FAULT=wrong-later sim 2 1 -N 100 --nb 16 && has FAILED
}
check "a card that computes wrongly ends the job as it opens, or fails the residual check" wrong_product

# Its first update has eight tiles, or four waves on the simulator.
without_cublaslt() {
    export CUDASIM_MEMORY_MIB=100
    CUDASIM_FAULT=wrong-lt sim 0 1 -N 1500 --nb 512 && reference_norms 1 &&
        has '^Warning: cuBLASLt computed a wrong product' err && holds '.[0].offload.cublaslt == false' &&
        CUDASIM_FAULT=no-algorithm sim 0 1 -N 1500 --nb 512 && reference_norms 1 && lacks . err &&
        holds '.[0].offload.cublaslt == false' && sim 0 1 -N 29 && holds '.[0].offload.cublaslt' &&
        CUDASIM_FAULT=lt-refuses sim 0 1 -N 1500 --nb 512 && reference_norms 1 && lacks . err
}
check "where cuBLASLt is wrong, refuses or has no algorithm, cuBLAS's own choice does the update" without_cublaslt

finish
