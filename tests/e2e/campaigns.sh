#!/usr/bin/env bash
# Sourced by the suites that run campaigns, in place of suite.sh.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

# wait_for COMMAND...: for up to two minutes.
wait_for() {
    local tries=0
    until "$@" >/dev/null 2>&1; do
        ((++tries < 1200)) || fail "it never came true: $*"
        sleep 0.1
    done
}

report_says() {
    jq -e "$1" campaign/report.json
}

# Starts a campaign of an hour, in which time each test ends it. Job control keeps SIGINT from being ignored.
start_campaign() {
    set -m
    "$kit" fuzz --time 1h -o campaign "$@" >out 2>err &
    campaign=$!
    set +m
    trap 'kill -KILL "$campaign" 2>/dev/null || true' EXIT
}

# stop_campaign SIGNAL STATUS
stop_campaign() {
    local status=0
    kill "-$1" "$campaign"
    wait "$campaign" || status=$?
    trap - EXIT
    ((status == $2)) || fail "status $status, not $2:"$'\n'"$(cat err)"
}
