# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2317
# The script for a GPU host, tried on the simulator.
. "$(dirname "$0")/lib.sh"

unset CUDA_VISIBLE_DEVICES "${!CUDASIM_@}"
export CUDASIM_MEMORY_MIB=24

gpu_check() {
    limited "$SOURCE/testing/gpu-check" --small --report report "$@"
}

# A compute-sanitizer that runs the program, whose options it drops.
mkdir tools
printf '#!/bin/sh\nshift 4\nexec "$@"\n' >tools/compute-sanitizer
chmod +x tools/compute-sanitizer
PATH=$SCRATCH/tools:$PATH

passes() {
    expect 0 gpu_check --xhpl "$XHPL_SIM" && cmp out report/report.txt &&
        has_lines 7 '^PASSED' && has 'Simulated GPU' && has '^0 failed, 1 skipped'
}
check "every step passes, and the report names the device" passes

wrong_product() {
    CUDASIM_FAULT=wrong-product expect 2 gpu_check --xhpl "$XHPL_SIM" && has '^FAILED'
}
check "a card that computes wrongly fails" wrong_product

wrong_norms() {
    # shellcheck disable=SC2016
    printf '#!/bin/sh\n"%s" "$@" && sed -i s/x_one.:22.12859/x_one\\":22.12858/ *.json\n' \
        "$XHPL_SIM" >liar && chmod +x liar &&
        expect 2 gpu_check --xhpl liar && has 'the norms are 29 '
}
check "so does a program that passes with other norms" wrong_norms

no_gpu() {
    CUDASIM_FAULT=no-driver expect 2 gpu_check --xhpl "$XHPL_SIM" && has 'no NVIDIA driver'
}
check "with no GPU it fails, and says why" no_gpu

old_report() {
    mkdir report && expect 1 gpu_check --xhpl "$XHPL_SIM" && [[ ! -e report/report.txt ]]
}
check "an earlier report is left alone" old_report

finish
