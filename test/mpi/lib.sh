# shellcheck shell=bash
# Shared by the *.test scripts, which print TAP and end with `finish`.
#
# They find mpiexec, mpido-info and the compiler wrappers on PATH, and the test programs in
# $MPIDO_TEST_BIN. Each has a folder of its own, $work, under $MPIDO_TEST_WORK.

export FI_PROVIDER=tcp FI_TCP_IFACE=lo FI_SOCKETS_IFACE=lo
TSAN_OPTIONS=suppressions=$(realpath "$(dirname "${BASH_SOURCE[0]}")/thread-sanitizer.supp")
LSAN_OPTIONS=print_suppressions=0:${TSAN_OPTIONS/%thread-sanitizer.supp/leak-sanitizer.supp}
export TSAN_OPTIONS LSAN_OPTIONS

bin=${MPIDO_TEST_BIN:?must name the folder of the test programs}
work=${MPIDO_TEST_WORK:?must name a folder to write in}/mpi/$(basename "$0" .test)
job_seconds=${MPIDO_TEST_JOB_SECONDS:-300}
results=0 failures=0

# What the last `launch` printed.
out=$work/stdout err=$work/stderr

protocols=$work/protocols
if ! mkdir -p "$work" || ! mpido-info --protocols >"$protocols" || [[ ! -s $protocols ]]; then
    echo "Bail out! mpido-info lists no protocols"
    exit 1
fi
: >"$out" 2>"$err"

pass() {
    ((++results))
    echo "ok - $1"
}

fail() {
    ((++results, ++failures))
    echo "not ok - $1"
}

skip() {
    pass "$1 # SKIP $2"
}

finish() {
    echo "1..$results"
    ((failures == 0))
}

# Usage: show FILE...
show() {
    tail --quiet --lines=30 "$@" | sed 's/^/# /'
}

# Usage: check NAME COMMAND...
check() {
    if "${@:2}"; then
        pass "$1"
    else
        fail "$1"
        show "$out" "$err"
    fi
}

# Usage: launch [VARIABLE=VALUE]... RANKS COMMAND...
# Each variable is given without its MPIR_CVAR_ prefix.
launch() {
    local settings=()
    while [[ $1 == *=* ]]; do
        settings+=("MPIR_CVAR_$1")
        shift
    done
    env "${settings[@]}" timeout --foreground --kill-after=5 "$job_seconds" mpiexec -n "$@" \
        </dev/null >"$out" 2>"$err"
}

# Usage: run [VARIABLE=VALUE]... RANKS PROGRAM [OPTION|SCENARIO]...
# Launches a test program, and passes its results on, marked with the settings.
run() {
    local settings=() line status
    while [[ $1 == *=* ]]; do
        settings+=("$1")
        shift
    done
    local label="$2 -n $1${settings[*]:+ ${settings[*]//"$work"\//}}"
    local results_before=$results failures_before=$failures

    launch "${settings[@]}" "$1" "$bin/$2" --protocols="$protocols" "${@:3}"
    status=$?
    while IFS= read -r line; do
        case $line in
        "ok - "*) pass "$label: ${line#ok - }" ;;
        "not ok - "*) fail "$label: ${line#not ok - }" ;;
        ?*) echo "# ${line#\# }" ;;
        esac
    done <"$out"

    if ((results == results_before || (status != 0 && failures == failures_before))); then
        fail "$label: ended with status $status"
    fi
    ((status == 0)) || show "$err"
}

# The same, but only in the full suite.
run_if_full() {
    [[ ! ${MPIDO_TEST_FULL-} ]] || run "$@"
}

# Usage: reports FILTER FILE...
# Succeeds if jq's filter holds for the array of all the rows of these reports.
reports() {
    jq --exit-status --slurp "[.[].calls[]] | $1" "${@:2}" >/dev/null
}

# Usage: carried "COLLECTIVE..." FILE...
# Succeeds if the reports show a protocol of the layer for each of these collectives.
carried() {
    local collective
    for collective in $1; do
        reports "any(.collective == \"$collective\" and .protocol != \"mpir\" and .calls > 0)" \
            "${@:2}" || return
    done
}
