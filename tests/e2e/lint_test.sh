#!/usr/bin/env bash
# Formatting, static analysis and the layering of folders.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

layers=(lib/base lib/metadata lib/sync lib/typesystem lib/case lib/program corpora harnesses minimizer reports
    campaign cli tests)

test_clang_format() {
    cd "$root" || exit
    find "${layers[@]}" -name '*.[ch]' -print0 | xargs -0 clang-format --dry-run --Werror
}

# With its default budget of nodes for each function, the analyzer alone would take the whole time of the tests.
test_clang_tidy() {
    cd "$root" || exit
    # shellcheck disable=SC2046 # the flags are words
    find "${layers[@]}" -name '*.c' -print0 | xargs -0 -P "$(nproc)" -I{} clang-tidy --quiet {} -- -std=c17 -I. \
        -D_GNU_SOURCE -DAOTSTRESS_PLANTED_FAULTS -DAOTSTRESS_VERSION='"0"' -Xclang -analyzer-config -Xclang max-nodes=20000 \
        $(pkg-config --cflags glib-2.0 | sed 's/-I/-isystem /g') 2> >(grep -v 'warnings generated' >&2)
}

test_shellcheck() {
    cd "$root" || exit
    find build.sh .ci/run "${layers[@]}" \( -name '*.sh' -o -name run \) -print0 | xargs -0 shellcheck -x
}

test_a_folder_includes_only_from_those_above_it() {
    cd "$root" || exit
    local index below
    for index in "${!layers[@]}"; do
        for below in "${layers[@]:index+1}"; do
            ! grep -rn "#include \"$below/" "${layers[index]}" || fail "${layers[index]} includes from $below"
        done
    done
}

run_tests "$@"
