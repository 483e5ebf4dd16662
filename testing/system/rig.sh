# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Sourced after lib.sh by tests that run xhpl on invented nodes.

# RIG_PROGRAM replaces the program, as by the one with the simulator.
# rig "VARIABLE=VALUE..." ... -- OPTION...: a rank for each set of variables. See testing/rig/rig.c.
rig() {
    local ranks=() command=() rank variables
    while [[ $1 != -- ]]; do
        ranks+=("$1")
        shift
    done
    for rank in "${ranks[@]}"; do
        read -ra variables <<<"$rank"
        command+=(: -np 1 env "${variables[@]}" "${RIG_PROGRAM:-$XHPL_RIG}" "${@:2}")
    done
    mpi "${command[@]:2}"
}
