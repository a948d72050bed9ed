#!/usr/bin/env bash
# What build.sh installs and says on machines that lack something. The system's tools are stood in for.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

# stand_in NAME SCRIPT
stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

# A copy of build.sh, and a PATH with the basics, build tools that do nothing, and no package manager.
bare_machine() {
    mkdir bin
    cp "$root/build.sh" .
    local tool
    for tool in bash dirname env flock grep mkdir; do
        ln -s "$(command -v "$tool")" bin/
    done
    stand_in cmake 'exit 0'
    stand_in ninja 'exit 0'
}

with_apt_and_clang() {
    stand_in dpkg-query 'echo "installed clang"; echo "config-files lld"'
    stand_in apt-get "echo \"apt-get \$*\" >>'$PWD/calls'"
    stand_in id 'echo 1000'
}

test_an_ordinary_user_installs_what_is_missing_through_sudo() {
    bare_machine
    with_apt_and_clang
    stand_in sudo "echo sudo >>'$PWD/calls'; exec \"\$@\""
    expect 0 env PATH="$PWD/bin" ./build.sh
    contains err 'installing libclang-rt-dev lld .*afl\+\+ bubblewrap mono-devel'
    equal "$(grep -c '^sudo$' calls)" 2
    contains calls 'apt-get install .* lld '
    lacks calls ' clang |shellcheck'
}

test_a_refused_sudo_gives_the_command_to_run() {
    bare_machine
    with_apt_and_clang
    stand_in sudo 'exit 1'
    expect 2 env PATH="$PWD/bin" ./build.sh
    contains err 'as root, run: apt-get install libclang-rt-dev'
}

test_without_apt_the_packages_are_named() {
    bare_machine
    expect 0 env PATH="$PWD/bin" ./build.sh
    contains err 'no apt here.*clang .*mono-devel'
}

test_a_named_version_is_installed_before_the_command_runs() {
    bare_machine
    mkdir build
    stand_in aotstress "echo \"\$*\" >>'$PWD/calls'"
    mv bin/aotstress build/
    expect 0 env PATH="$PWD/bin" ./build.sh replay a@b.dll --target ilc@9.0.1 --target=crossgen2@8.0.2 -t ilc -- x -t @@
    equal "$(sed -n 2p calls)" 'targets install ilc@9.0.1 crossgen2@8.0.2'
    contains calls '^replay a@b.dll'
}

test_without_the_sdk_a_campaign_goes_on_with_mono() {
    needs mono-aot
    mkdir bin
    local tool
    for tool in mono bwrap afl-fuzz sh rm; do
        ln -s "$(command -v "$tool")" bin/
    done
    local bare=(env -u DOTNET_ROOT PATH="$PWD/bin" XDG_CACHE_HOME="$PWD/cache")
    expect 0 "${bare[@]}" "$kit" targets install
    contains err 'to get .*crossgen2.*SDK'
    expect 0 "${bare[@]}" "$kit" fuzz --time 5 --no-minimize -o campaign
    contains err 'fuzzing mono-aot, dispatch'
    jq -e '.runs["mono-aot"] > 0 and all(.findings[]; .runtime_accepts == null)' campaign/report.json
}

run_tests "$@"
