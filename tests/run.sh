#!/usr/bin/env bash
# Runs the suites side by side and counts their TAP lines. `./build.sh test [NAME...]` builds them first.
# A suite is a cmocka program from tests/unit/ or a script in tests/e2e/, named by its file: `arena` for arena_test.c.
set -uo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
export CMOCKA_MESSAGE_OUTPUT=TAP G_SLICE=always-malloc UBSAN_OPTIONS=print_stacktrace=1

run_suite() {
    local file=$1 name log started=$SECONDS status=0
    name=$(basename "$file")
    log=$logs/$name
    case $file in
    *.sh) bash "$file" ;;
    *) "$root/build/asan/tests/${name%.c}" ;;
    esac >"$log" 2>&1 </dev/null || status=$?
    if ! grep -q '^not ok' "$log" && { ((status != 0)) || ! grep -q '^ok' "$log"; }; then
        echo "not ok - $name ended with status $status" >>"$log"
    fi
    ! grep -q '^not ok' "$log" || cat "$log"
    printf '%-32s %3d ok, %d not ok, %d s\n' "$name" "$(grep -c '^ok' "$log")" "$(grep -c '^not ok' "$log")" \
        $((SECONDS - started))
}

shopt -s nullglob
for file in "$root"/tests/e2e/*_test.sh "$root"/tests/unit/*_test.c; do
    name=$(basename "$file")
    (($# == 0)) || [[ " $* " == *" ${name%_test.*} "* ]] || continue
    while (($(jobs -rp | wc -l) >= $(nproc))); do
        wait -n
    done
    run_suite "$file" &
done
wait

count() {
    cat /dev/null "$logs"/* | grep -ciE "$1"
}
skipped=$(count '^ok.*# skip')
passed=$(($(count '^ok') - skipped))
failed=$(count '^not ok')
summary="$passed passed, $failed failed"
((skipped == 0)) || summary+=", $skipped skipped"
echo "$summary"
((failed == 0 && passed > 0))
