# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# What setup/bootstrap and .ci/run share: installing packages, and counting results.

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

missing=()
passed=0
failed=0

# need PACKAGES TEST...: the packages are wanted unless TEST finds what they provide. A site's own
# MPI or BLAS thus counts.
need() {
    local packages
    read -ra packages <<<"$1"
    "${@:2}" >/dev/null 2>&1 || missing+=("${packages[@]}")
}

install_missing() {
    ((${#missing[@]} > 0)) || return 0
    local as_root=()
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    # One unreachable source fails the update, while the others may do.
    "${as_root[@]}" apt-get update -qq
    if ! "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq -y --no-install-recommends "${missing[@]}"; then
        echo "Cannot install packages. Have these Debian packages, or their like, installed:" >&2
        echo "    ${missing[*]}" >&2
        return 1
    fi
    missing=()
}

# run_tests BUILD [TESTS=...]: builds and runs that tree's tests, and counts their cases. They run one at a
# time, since some look at the machine's cores.
run_tests() {
    local log=$1/test-suite.log status=0 good=0 bad=0
    rm -f "$log"
    make -s -C "$1" -j "$(nproc)" check TESTS= >/dev/null && rm "$log" &&
        make -s -C "$1" check VERBOSE=1 "${@:2}" || status=1
    if [[ -f $log ]]; then
        read -r good bad < <(awk '/^# PASS: +[0-9]+$/ { good += $3 }
            /^# (FAIL|XPASS|ERROR): +[0-9]+$/ { bad += $3 } END { print good + 0, bad + 0 }' "$log")
    fi
    ((bad > 0 || (status == 0 && good > 0))) || bad=1
    passed=$((passed + good)) failed=$((failed + bad))
}

conclude() {
    echo "$passed passed, $failed failed"
    exit $((failed > 0))
}
