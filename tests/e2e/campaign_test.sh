#!/usr/bin/env bash
# fuzz, from start to archives, and its ways of ending.
# shellcheck source=tests/e2e/campaigns.sh
source "$(dirname "${BASH_SOURCE[0]}")/campaigns.sh"

descendants() {
    local child
    for child in $(pgrep -P "$1"); do
        echo "$child"
        descendants "$child"
    done
}

runs_below() {
    ps -o comm= -p "$(descendants "$campaign" | paste -sd,)" | grep -q "$1"
}

are_gone() {
    ! ps -o stat= -p "$1" | grep -qv Z
}

test_real_compilers_give_findings_whose_archives_reproduce() {
    needs crossgen2 ilc mono-aot coreclr
    start_campaign --no-minimize --only mutants -t crossgen2 -t ilc -t mono-aot --seed 1
    wait_for report_says '[.findings[] | select(.verdict == "crash").target] | unique | length >= 3'
    stop_campaign INT 130
    contains out 'Best findings'
    report_says '.format == 1 and .runs.ilc > 0 and all(.findings[]; .archive == null and .sightings > 0 and .cause != "")'

    # Resuming minimizes what waits. One finding of each target is left for it, to keep this short.
    jq '.findings |= (map(select(.verdict == "crash")) | group_by(.target) | map(min_by(.run_seconds)))' campaign/report.json >few
    cp few campaign/report.json
    local target archive round
    for target in crossgen2 ilc mono-aot; do
        for round in 20 40 80; do
            expect 0 "$kit" fuzz -t "$target" --only mutants --time "$round" -o campaign --jobs 1
            archive=$(jq -r --arg target "$target" 'first(.findings[] | select(.target == $target).archive // empty)' campaign/report.json)
            [[ -z $archive ]] || break
        done
        expect 1 "$kit" replay "campaign/$archive"
        contains out "$target: still failing"
        unzip -q "campaign/$archive" -d "$target"
        expect 1 sh "$target/repro.sh"
    done
}

test_both_engines_feed_one_corpus_and_no_child_outlives_a_kill() {
    start_campaign -t tables --jobs 2
    wait_for runs_below tables-afl
    wait_for runs_below tables-libfuzz
    local children
    children=$(descendants "$campaign" | paste -sd,)
    stop_campaign KILL 137
    wait_for are_gone "$children"

    start_campaign -t tables --jobs 2
    wait_for runs_below tables-afl
    children=$(descendants "$campaign" | paste -sd,)
    sleep 5
    stop_campaign TERM 130
    are_gone "$children"
    lacks err 'does not run'
    [[ -n $(ls campaign/corpus) ]]
}

test_fail_on_tells_new_findings_from_known_ones() {
    # shellcheck disable=SC2016 # the inner shell expands it
    local picky=(--no-minimize --time 3 -o campaign -- sh -c '! grep -q arithmetic "$1"' - @@) # the first seed
    expect 1 "$kit" fuzz --fail-on new "${picky[@]}"
    report_says '(.findings | length) == 1 and .findings[0].new and .findings[0].target == "command"'
    expect 0 "$kit" fuzz --fail-on new "${picky[@]}"
    expect 1 "$kit" fuzz --fail-on any --json "${picky[@]}"
    jq -e '.new == false and .sightings > 1' out
}

test_a_large_seed_is_fuzzed_in_slices_and_an_unusable_one_is_named() {
    mkdir mine
    cp /usr/lib/mono/4.5/System.Numerics.dll mine/
    cp /bin/true mine/native.dll
    echo 'public class A { }' >a.cs
    echo 'public class B : A { }' >b.cs
    mcs -t:library -out:Needed.dll a.cs
    mcs -t:library -out:mine/Lacking.dll -r:Needed.dll b.cs
    # shellcheck disable=SC2016 # the inner shell expands it
    start_campaign mine --no-minimize --jobs 1 -- \
        sh -c 'if grep -q System.Numerics "$1" && test "$(wc -c <"$1")" -lt 50000; then touch "$2"; fi' - @@ "$PWD/saw-a-slice"
    wait_for test -e saw-a-slice
    wait_for grep -q 'Lacking.dll is not fuzzed.*Needed' err
    stop_campaign INT 130
    contains err 'native.dll: not a .NET assembly'
}

test_a_target_that_passes_no_seed_gives_no_finding() {
    printf '[target]\nname = broken\n[compile]\ncommand = sh -c "kill -SEGV \\$\\$"\n' >broken.ini
    expect 125 "$kit" fuzz -t broken.ini --time 1m -o campaign
    contains err 'broken passes no seed'
    report_says '.findings == []'
}

test_a_folder_that_is_not_free_is_refused() {
    mkdir mine
    echo precious >mine/notes.txt
    expect 2 "$kit" fuzz -o mine
    equal "$(ls mine)" notes.txt
    echo '{"format": 2}' >mine/report.json
    expect 2 "$kit" fuzz -o mine
    contains err 'newer release'
    equal "$(cat mine/report.json)" '{"format": 2}'

    start_campaign --jobs 1 -- true @@
    wait_for test -e campaign/report.json
    "$kit" fuzz -o campaign 2>second && fail 'the second campaign ran'
    contains second 'another campaign'
    stop_campaign INT 130
}

# The folder in tests/stored was written by an earlier release, and every later one must open it.
test_a_stored_campaign_resumes_whole() {
    cp -r "$root/tests/stored/campaign-1" campaign
    expect 0 "$kit" fuzz --time 1 -o campaign -- true @@
    equal "$(jq -c '.findings | map(del(.new))' campaign/report.json)" \
        "$(jq -c '.findings | map(del(.new))' "$root/tests/stored/campaign-1/report.json")"
}

run_tests "$@"
