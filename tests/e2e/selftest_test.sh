#!/usr/bin/env bash
# The planted faults and the command that hunts them.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

harnesses=$root/build/harnesses
export ASAN_OPTIONS=symbolize=0

# schedule_seeds FOLDER HEAPS: each seed under a few schedules, with that many heaps.
schedule_seeds() {
    local seed variation
    mkdir "$1"
    for seed in "$seeds"/*.dll; do
        for variation in 0 1 2 3; do
            "$root/build/tests/with_schedule" "$seed" $(($2 - 1)) "$variation" >"$1/$variation-${seed##*/}"
        done
    done
}

# A copy of the kit whose harness runs this shell text first.
kit_with_harness() {
    mkdir harnesses
    cp "$fast_kit" aotstress
    printf '#!/bin/bash\n%s\nexec %q "$@"\n' "$1" "$harnesses/race-selftest" >harnesses/race-selftest
    chmod +x harnesses/race-selftest
}

test_signed_barrier_passes_under_workstation_gc_and_fails_under_server_gc() {
    schedule_seeds 1 1
    AOTSTRESS_FAULT=signed-barrier expect 0 "$harnesses/race-selftest" 1/*
    local heaps
    for heaps in 2 3 4; do
        schedule_seeds "$heaps" "$heaps"
        expect 0 "$harnesses/race-selftest" "$heaps"/*
        AOTSTRESS_FAULT=signed-barrier expect 77 "$harnesses/race-selftest" "$heaps"/*
        contains err '^oracle: a card marks each reference to a younger generation$'
    done
}

test_ordinary_builds_hold_no_planted_fault() {
    local program
    contains "$harnesses/race-selftest" signed-barrier
    for program in "$harnesses"/race-{libfuzzer,afl,cmplog}; do
        [[ -s $program ]] || fail "$program is not built"
        lacks "$program" 'signed-barrier|AOTSTRESS_FAULT|fault_selected'
    done
    lacks "$fast_kit" 'signed-barrier|fault_selected'
    schedule_seeds server 4
    AOTSTRESS_FAULT=signed-barrier expect 0 "$harnesses/race-libfuzzer" server/*
}

test_selftest_finds_every_fault() {
    expect 0 "$kit" selftest --json --seed 7
    equal "$(jq -r 'select(.found and .runs > 0 and .seconds > 0).fault' out)" \
        "$(AOTSTRESS_FAULT=list "$harnesses/race-selftest")"
    expect 0 "$kit" selftest signed-barrier
    contains out '^signed-barrier: found after [0-9]+ runs'
}

# shellcheck disable=SC2016 # the harness expands it
test_a_fault_that_does_nothing_is_missed() {
    kit_with_harness '[[ $AOTSTRESS_FAULT == list ]] || AOTSTRESS_FAULT='
    expect 1 ./aotstress selftest --time 1s signed-barrier
    contains out 'MISSED after [1-9][0-9]* runs .*no input failed in time'
}

# shellcheck disable=SC2016
test_a_failure_that_needs_no_fault_does_not_count() {
    kit_with_harness '[[ $AOTSTRESS_FAULT == list ]] || AOTSTRESS_FAULT=signed-barrier'
    expect 1 ./aotstress selftest signed-barrier
    contains out 'MISSED .*fails without the fault too'
}

# shellcheck disable=SC2016
test_a_failure_that_does_not_replay_does_not_count() {
    kit_with_harness '(($# != 1)) || AOTSTRESS_FAULT='
    expect 1 ./aotstress selftest signed-barrier
    contains out 'MISSED .*does not replay'
}

test_wrong_calls_get_one_line() {
    expect 2 "$kit" selftest no-such-fault
    contains err "no planted fault 'no-such-fault'; there are: signed-barrier"
    expect 2 "$kit" selftest --time soon
    expect 2 "$kit" selftest --seed 0
    AOTSTRESS_FAULT=no-such-fault expect 2 "$harnesses/race-selftest"
    contains err 'names no planted fault'
    cp "$fast_kit" aotstress
    expect 2 ./aotstress selftest
    contains err 'race-selftest is not built'
    equal "$(wc -l <err)" 1
}

run_tests "$@"
