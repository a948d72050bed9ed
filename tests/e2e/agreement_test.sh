#!/usr/bin/env bash
# The model's predictions against unoptimized CoreCLR.
# shellcheck source=tests/e2e/il_tools.sh
source "$(dirname "$0")/il_tools.sh"

agreement=$root/build/tests/agreement

# answers_as_stated NAME OPTION...: the model gives each answer that tests/predictions/NAME.il states after `// =>`.
answers_as_stated() {
    local source=$root/tests/predictions/$1.il
    needs coreclr
    needs_il_tools
    bash "$seeds/assemble.sh" -o . "$source"
    expect 0 "$agreement" --all "${@:2}" "$1.dll"
    sed -nE 's|^ *OBSERVE (\w+)\(\).*// => (.*)|\1 \2|p' "$source" >stated
    contains stated .
    sed -nE "s/.* $1.dll (\\w+): the model says (nothing, as )?(.*), CoreCLR .*/\\1 \\3/p" out | diff stated -
}

test_model_and_coreclr_give_the_stated_answers() {
    answers_as_stated told
    contains out '^total other: [0-9]+ agree, 0 DIFFER, 0 CRASH, 0 untold, 0 not run$'
}

test_model_follows_coreclr_where_it_goes_its_own_way() {
    answers_as_stated own_ways
    lacks out '^(CRASH|untold|not run) '
}

test_model_tells_nothing_that_is_unsafe_or_may_vary() {
    answers_as_stated untold --model-only
}

# tally KIND RESULT
tally() {
    sed -nE "s/^total $1:.* ([0-9]+) $2.*/\\1/p" out
}

test_model_agrees_with_coreclr_on_a_seeded_sample() {
    needs coreclr
    expect 0 "$agreement" --seed 1 --count 3000
    local kind least
    for kind in call:8000 load:800 other:3000; do
        least=${kind#*:} kind=${kind%:*}
        (($(tally "$kind" agree) >= least)) || fail "too few of $kind agree:"$'\n'"$(cat out)"
        (($(tally "$kind" untold) * 50 < least)) || fail "too many of $kind are untold:"$'\n'"$(cat out)"
    done
}

run_tests "$@"
