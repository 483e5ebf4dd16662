# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# --balance deals block columns by weight, and changes no result.
. "$(dirname "$0")/lib.sh"
. "$SOURCE/testing/system/dat.sh"
. "$SOURCE/testing/system/rig.sh"
. "$SOURCE/testing/system/sim.sh"

export HPL_THREADS=1

weights() {
    jq -c .settings.balance json | uniq
}

given() {
    expect 0 mpi 6 "$XHPL" --device cpu -N 257,1000 --nb 16 -P 1,2 -Q 3,3 --balance 3,1,2 --json json &&
        agrees_with_reference json 4 && same "$(weights)" "[3,1,2]" &&
        has '^Balance: N=1000 on 2x3: weights 3,1,2, as given'
}
check "given weights are reported, and the norms stay the reference's" given

by_default() {
    expect 0 mpi 2 "$XHPL" --device cpu -N 100 --json json && same "$(weights)" null && lacks '^Balance'
}
check "the default is block-cyclic" by_default

# refused VALUE MESSAGE
refused() {
    expect 1 mpi 2 "$XHPL" --device cpu -N 100 -P 1 --balance "$1" && has "--balance $1: $2" err
}
check "the weights must match the grid" refused 2,1,1 "3 weights, but the 1x2 grid has 2"
check "and be whole numbers" refused 1.5,1 "expected auto, off, or a positive whole number"
check "above zero" refused 1,0 "expected auto, off, or a positive whole number"

# 8 N^2 bytes are 29.8 GiB. Three quarters are 22.4, and the buffers add a little.
counted() {
    expect 0 limited "$XHPL" --device cpu --dry-run -N 63240 -P 1 -Q 2 --balance 1,3 &&
        has '^Memory: up to 22\.[4-9][0-9] GiB per rank'
}
check "the memory that a rank needs follows its weight" counted

# With 7/8 of the columns on one rank, the grid is at most 8/7 as fast as that rank.
estimated() {
    expect 0 limited "$XHPL" --device cpu --dry-run -N 50000 -P 1 -Q 2 --balance 7,1 &&
        awk '/^Duration:/ { sub(/.*updates at the /, ""); rank = $1 } /^Estimate:/ { grid = $3 }
            END { exit !(grid > rank && grid < rank * 8 / 7 + 0.2) }' out
}
check "and so does the estimate" estimated

suggested() {
    expect 0 mpi 2 "$XHPL" --device cpu --suggest --memory 200M --balance 2,1 && has 'run it with the same --balance'
}
check "a suggested file says that it needs the option" suggested

# The rig's clock counts DGEMM's operations, so these rates do not depend on the machine's load.
fast=RIG_DGEMM=1000 slow=RIG_DGEMM=247
measured=(--device cpu --kernel blas -N 257 --nb 16 --balance auto --json json)

# The third rank is in no grid. Its clock is so slow that it would measure for minutes.
automatic() {
    expect 0 rig "$slow" "$fast" RIG_SLOWDOWN=0.001 -- "${measured[@]}" -P 1 -Q 2 && agrees_with_reference json 1 &&
        same "$(weights)" "[25,100]" && lacks '^Warning: in process column'
}
check "auto follows the measured rates, and surplus ranks rest meanwhile" automatic

# The warning names the most uneven column, so the two must differ by more than the noise.
unlike_in_a_column() {
    expect 0 rig "$fast" RIG_DGEMM=900 "$slow" "$slow" -- "${measured[@]}" -P 2 &&
        same "$(weights)" null && has "^Warning: in process column 0 of 2x2 .* 25% .*set PMAP to 1"
}
check "unlike ranks in one column are pointed out, with the remedy" unlike_in_a_column

# two_cards OPTION...: of 12 and 48 MiB. The matrix has 30.5 MiB.
two_cards() {
    local xhpl=("$XHPL_SIM" -N 2000 --nb 64 -P 1 --cpu-share 0 --json json "$@")
    expect 0 mpi 1 "${xhpl[@]}" --gpu-memory 12M : -np 1 "${xhpl[@]}" --gpu-memory 48M
}

own_limits() {
    two_cards --balance 1,5 && holds '.[0] | .status == "passed" and .offload.matrix_host_bytes == 0
        and .offload.gpu_bytes > 25 * 1024 * 1024 and .offload.gpu_bytes <= .offload.gpu_bytes_limit'
}
if [[ -x $XHPL_SIM ]]; then
    check "each process column has its own card's memory" own_limits
else
    skip "each process column has its own card's memory" "this build has no CUDA"
fi
finish
