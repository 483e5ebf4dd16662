# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash disable=SC2034
# Sourced after lib.sh by tests that run xhpl with a fault switched on; see testing/rig/faults.c.

unset CUDA_VISIBLE_DEVICES FAULT "${!CUDASIM_@}"
export CUDASIM_MEMORY_MIB=4
FAULTY=$BUILD/testing/xhpl-faulty
HOST="$(hostname -s)[^ :]*"

# faulty RANK RANKS SETTING OPTION...: that rank alone has the setting, such as FAULT=stuck.
faulty() {
    local xhpl=("$FAULTY" --threads 1 --json "$PWD/json" "${@:4}") line=() rank
    for ((rank = 0; rank < $2; rank++)); do
        line+=(: -np 1 env)
        ((rank == $1)) && line+=("$3")
        line+=("${xhpl[@]}")
    done
    if (($2 == 1)); then
        limited "${line[@]:3}"
    else
        mpi "${line[@]:2}"
    fi
}

# keeps COUNT [FILE]: that many results are in the text and in the JSON, and they are right.
keeps() {
    has_lines "$1" PASSED "${2:-out}" && jq -c 'select(.status == "passed")' json >passed &&
        has_lines "$1" . passed && agrees_with_reference passed "$1"
}

# within SECONDS COMMAND...: tries until it succeeds.
within() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "not within $1 s: ${*:2}" || return
        sleep 0.05
    done
}

# The ranks of this case, known by their JSON file.
ranks() {
    pgrep -f -- "^$FAULTY .*--json $PWD/json"
}

none_left() {
    within 15 eval '! ranks'
}
