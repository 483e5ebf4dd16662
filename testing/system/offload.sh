# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# Matrices beyond the GPU's memory, the CPU's share, and unlike ranks, under the checked simulator.
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/sim.sh"

export CUDASIM_MEMORY_MIB=16 CUDASIM_DEVICES=3
GRIDS=(-N 257 --nb 16 -P "1,1,2,2,2" -Q "1,2,1,2,3")

# Six ranks on three GPUs. capped KIB SHARE [FILTER]: the filter holds of the tests' `offload`s.
capped() {
    CUDASIM_SEED=$cases sim 0 6 --device cuda "${GRIDS[@]}" --gpu-memory "$1K" --cpu-share "$2" &&
        reference_norms 5 &&
        holds "all(.offload | .gpu_bytes <= .gpu_bytes_limit and .gpu_bytes_limit < $1 * 1024 and
                              .matrix_host_bytes + .matrix_gpu_bytes == 257 * 258 * 8)" &&
        holds "map(.offload) | ${3:-.}"
}
for kib in 190 300 4000; do
    case $kib in
    190) where='.[0].matrix_gpu_bytes < 10000 and all(.matrix_host_bytes > 0)' ;;
    300) where='.[0].matrix_gpu_bytes > 50000 and .[0].matrix_host_bytes > 200000' ;;
    4000) where='all(.matrix_host_bytes == 0)' ;;
    esac
    check "${kib}K of each GPU, no CPU share" capped $kib 0 "$where and all(.cpu_share == 0)"
    check "${kib}K, a share of 0.3" capped $kib 0.3 'all(.cpu_share | . > 0.1 and . < 0.45)'
    check "${kib}K, a share of 1" capped $kib 1 'all(.cpu_share == 1 and .matrix_gpu_bytes == 0)'
    check "${kib}K, an automatic share" capped $kib auto
done

# The simulator refuses what passes the card's size, here that of the cap, and a quarter of A's.
small_card() {
    CUDASIM_MEMORY_MIB=2 sim 0 1 --device cuda -N 1000 --gpu-memory 2M --cpu-share 0 &&
        reference_norms 1 && holds '.[0] | .nb == 32 and .offload.matrix_gpu_bytes > 0' &&
        has '^Matrix : N=1000, NB=32 on 1x1: up to .* on a rank.s GPU and [67]\... MiB in its host'
}
check "a card no larger than the cap is enough, with an NB chosen to suit" small_card

shared_card() {
    local alone
    sim 0 2 -N 29 && alone=$(jq .offload.gpu_bytes_limit json) &&
        CUDA_VISIBLE_DEVICES=1 sim 0 2 -N 29 && has_lines 1 '^Warning' && has 'start 1 rank on' &&
        holds ".[0].offload.gpu_bytes_limit == ($alone - 3 * 16384) / 2" # each has its workspaces
}
check "ranks on one GPU divide its memory" shared_card

# Only the last rank has the cap, and only the first the share.
mixed() {
    local run=("$XHPL_SIM" -N 257 --nb 16 -P "1,2,4" -Q "4,2,1" --json json)
    expect 0 mpi 1 "${run[@]}" --cpu-share "$1" : -np 2 "${run[@]}" --device cpu : \
        -np 1 "${run[@]}" --gpu-memory 210K && reference_norms 3 &&
        holds 'all(.offload | .gpu_bytes <= (210 - 3 * 16) * 1024 and .cpu_share > 0.3)' &&
        has '^Warning: rank 1 .* and 1 more: has no GPU' &&
        has '^Warning: rank 3 .*has Simulated GPU . where others have Simulated GPU 0' &&
        has '^Warning: rank 0 .*1 GPU on the node is unused'
}
for share in 0 0.3 auto; do
    check "CPU-only ranks beside capped GPUs, share $share" mixed $share
done

handicaps() {
    CUDASIM_DEVICES=2 sim 0 2 -N 29 -P 1 -Q 1 && has_lines 2 '^Warning' && has 'rank 1 .*in no grid' &&
        CUDASIM_DEVICES=2 sim 0 3 -N 29 && has 'and 1 more: is one of 2 ranks on its GPU' &&
        expect 0 mpi 1 "$XHPL" --device cpu -N 29 --threads 2 : -np 1 "$XHPL" --device cpu --threads 1 &&
        has '^Warning: rank 1 .*has 1 thread where others have 2'
}
check "idle GPUs, crowded ones and ranks with few threads are warned of" handicaps

too_deep() {
    local options=(--device cuda --gpu-memory 280K --cpu-share 0)
    sim 3 1 "${options[@]}" -N 257 --nb 128 && has 'panels and buffers alone need.* NB=32 would do' &&
        cp json skipped && sim 0 1 "${options[@]}" -N 257 --nb 32 &&
        sim 0 1 "${options[@]}" -N "$(jq .largest_n skipped)" --nb 128 &&
        sim 3 1 "${options[@]}" -N "$(jq '.largest_n + 1' skipped)" --nb 128
}
check "panels beyond the cap skip the test, and the N and NB it names do" too_deep

resident() {
    local options=(--device cuda --gpu-memory 1M --cpu-share 0 --nb 32) n
    sim 3 1 "${options[@]}" -N 5000000 && n=$(jq .largest_resident_n json) &&
        sim 0 1 "${options[@]}" -N "$n,$((n + 1))" &&
        holds 'map(.offload.matrix_host_bytes > 0) == [false, true]'
}
check "largest_resident_n is where streaming begins" resident

tiny_cap() {
    sim 3 1 --device cuda -N 100 --gpu-memory 1K && has 'largest N that would fit is 0'
}
check "a cap that the workspaces use up is still a cap" tiny_cap

# planned NB OPTION...
planned() {
    CUDASIM_MEMORY_MIB=81920 expect 0 limited "$XHPL_SIM" --dry-run "${@:2}" &&
        has "^Matrix : N=[0-9]+, NB=$1 "
}
dry_run() {
    planned 2048 -N 90000 && has ' 60\.35 GiB on a rank.s GPU and 0.00 KiB in' && has 'measures no rates' &&
        planned 2048 -N 120000 && planned 1024 -N 100000 -P 2 -Q 2 && lacks '^Warning' &&
        planned 512 -N 90000 --cpu-share 0.5 && lacks 'measures no rates' &&
        HPL_GPU_MEMORY=1GB planned 256 -N 60000 && has 'up to 9[45].\... MiB of GPU memory' &&
        planned 512 -N 60000 --gpu-memory 1.5GiB && has 'up to 1\.50 GiB of GPU memory'
}
check "a dry run shows where the matrix lives, and NB follows streaming, share and cap" dry_run

gpu_aware() {
    sim 0 1 -N 29 --gpu-aware-mpi off && has 'GPU-aware MPI off' &&
        sim 3 1 -N 29 --gpu-aware-mpi on && has 'cannot take CUDA memory' err
}
check "--gpu-aware-mpi on is refused where the library says no" gpu_aware

profile() {
    sim 0 1 -N 257 --nb 16 --gpu-memory 2M --cpu-share 1 --profile &&
        has 'CPUs did 100.0% of the update' && has "plus the CPUs' rate"
}
check "the profile counts the CPU's work, and its rate" profile

finish
