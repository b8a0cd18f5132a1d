# shellcheck shell=bash
# What the build's tests share. Sourcing it moves into a scratch folder; the plan prints on exit.

set -u
# shellcheck disable=SC2034 # for the tests
top=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
results=0
trap 'rm -rf "$scratch"; echo "1..$results"' EXIT
cd "$scratch" || exit

# Usage: report STATUS NAME OUTPUT
report() {
    if (($1 == 0)); then
        echo "ok $((++results)) - $2"
    else
        echo "not ok $((++results)) - $2"
        echo "# ${3//$'\n'/$'\n'# }"
    fi
}

# Usage: succeeds NAME COMMAND...
succeeds() {
    local output
    output=$("${@:2}" 2>&1)
    report $? "$1" "$output"
}

# Usage: prints NAME TEXT COMMAND...
prints() {
    local output
    output=$("${@:3}" 2>&1) && grep -qF -- "$2" <<<"$output"
    report $? "$1" "$output"
}

# Usage: fails NAME TEXT COMMAND...
fails() {
    local output
    ! output=$("${@:3}" 2>&1) && grep -qF -- "$2" <<<"$output"
    report $? "$1" "$output"
}

# Runs configure from a copy, since it refuses a source tree that holds a build.
configure() {
    mkdir -p package && cp -R "$top"/{configure,build-aux,maint} package && chmod -R u+w package &&
        package/configure "$@"
}
