#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# shellcheck source=lib.sh
. "$(dirname "$0")/lib.sh"

labels() {
    local label='WR PASSED T/V Gflops _oo/ 1 2 3 4 5.0 6 "é"'
    expect 0 limited "$XHPL" -N 50 --label "$label" --json r.json &&
        has '^Label  : wr passed t-v gflops _oo- 1_2_3_4_5.0_6 "é"$' &&
        same "$(jq -r .label r.json)" "$label" &&
        expect 1 limited "$XHPL" -N 50 --label $'two\nlines' && has 'one line' err
}
check "a label is whole in the JSON, and cannot pass for a result in the text" labels

names_the_cpu() {
    expect 0 limited "$XHPL" -N 50 --json r.json && lacks '^Label' && lacks '"label"' r.json &&
        same "$(jq -r '.ranks[0].cpu_model' r.json | xargs)" "$model" && has '^CPU    : .'
}
model=$(sed -n 's/^model name.*: //p' /proc/cpuinfo | head -n 1 | xargs)
if [[ $model ]]; then
    check "the CPU's model is the kernel's" names_the_cpu
else
    skip "the CPU's model is the kernel's" "the kernel names none"
fi
finish
