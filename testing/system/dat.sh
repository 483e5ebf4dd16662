# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# Sourced after lib.sh by tests that need an input file.

# dat [LINE=TEXT]...: writes ./HPL.dat, for one small test unless those lines are replaced. A list
# sets its own count.
dat() {
    local lines=("" title title HPL.out 6 1 50 1 8 0 1 1 1 16.0 1 2 1 4 1 2 1 1 1 1 1 1 2 64 0 0 1 8)
    local change line values
    for change; do
        line=${change%%=*}
        lines[line]=${change#*=}
        read -ra values <<<"${change#*=}"
        case $line in
        6 | 8 | 11 | 15 | 17 | 19 | 21 | 23 | 25) lines[line - 1]=${#values[@]} ;;
        esac
    done
    printf '%s\n' "${lines[@]:1}" >HPL.dat
}

# xhpl [ARGUMENT]...: one process, without a launcher.
xhpl() {
    limited "$XHPL" "$@"
}
