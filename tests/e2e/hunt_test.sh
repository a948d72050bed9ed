#!/usr/bin/env bash
# fuzz with generated programs: wrong results, their causes and their archives.
# shellcheck source=tests/e2e/campaigns.sh
source "$(dirname "${BASH_SOURCE[0]}")/campaigns.sh"

wrong='.findings[] | select(.verdict == "wrong-result" and .class == "valid")'

# archive_of TARGET
archive_of() {
    jq -er --arg target "$1" "first($wrong | select(.target == \$target).archive // empty)" campaign/report.json
}

test_wrong_code_comes_as_small_archives_that_replay_alone() {
    needs crossgen2 ilc coreclr
    local target archive
    for target in crossgen2 ilc; do
        kit=$fast_kit start_campaign --only programs -t "$target" --jobs 1 --seed 1
        wait_for archive_of "$target"
        stop_campaign INT 130
        contains out "$target: wrong-result on valid input"
        archive=campaign/$(archive_of "$target")
        expect 1 "$kit" replay "$archive"
        contains out "$target: still failing: wrong-result"
        (($(unzip -p "$archive" listing.il | grep -c '^ *\.class ') <= 6)) || fail "$archive has too many types"
    done
    report_says "[$wrong | select(.known_cause.clause != null)] | length > 0 and length == (unique_by([.target, .cause]) | length)"
}

test_a_known_cause_is_one_finding_and_waits_for_the_next_campaign() {
    needs crossgen2 coreclr
    kit=$fast_kit start_campaign --only programs -t crossgen2 --no-minimize --jobs 1 --seed 2
    wait_for report_says "any($wrong; .known_cause != null and .sightings > 1)"
    stop_campaign INT 130
    report_says 'all(.findings[]; .archive == null)'
    jq ".findings = [[$wrong | select(.known_cause != null)] | max_by(.sightings)]" campaign/report.json >one
    cp one campaign/report.json

    local id
    id=$(jq -r '.findings[0].id' one)
    expect 1 "$kit" replay -t crossgen2 "campaign/findings/$id.case"
    start_campaign --only programs -t crossgen2 --jobs 1 --seed 3
    wait_for report_says "any(.findings[]; .id == \"$id\" and .archive != null and .new == false and .runtime_accepts)"
    stop_campaign INT 130
    unzip -p "campaign/archives/$id.zip" ISSUE.md | grep -qF "$(jq -r '.findings[0].known_cause.clause' one)"
}

test_a_forgotten_cause_is_found_again_as_an_unexplained_one() {
    needs crossgen2 coreclr
    kit=$fast_kit start_campaign --only programs -t crossgen2 --forget all --jobs 1 --seed 2
    wait_for report_says "any($wrong; .archive != null and (.signature | startswith(\"call: \")))"
    stop_campaign INT 130
    report_says "all($wrong; .known_cause == null and .cause == .signature)"
}

test_wrong_calls_are_refused_before_a_folder_is_made() {
    expect 2 "$kit" fuzz --only everything -o campaign
    contains err 'programs.* or .*mutants'
    expect 2 "$kit" fuzz --forget no-such-cause -o campaign
    contains err "no known cause 'no-such-cause'"
    [[ ! -e campaign ]]
    expect 125 "$kit" fuzz --only programs -t tables -o campaign
    contains err 'none of these targets can run programs'
}

run_tests "$@"
