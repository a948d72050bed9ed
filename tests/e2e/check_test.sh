#!/usr/bin/env bash
# The `check` command: its output, its refusals, and a sample of real assemblies.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

# one_line STATUS PATTERN ARGUMENT...
one_line() {
    expect "$1" "$kit" check "${@:3}"
    cat out err >all
    equal "$(wc -l <all)" 1
    contains all "$2"
}

test_the_seeds_are_valid() {
    needs coreclr
    expect 0 "$kit" check --json "$seeds"
    local all=("$seeds"/*.dll)
    equal "$(jq -s 'map(select(.class == "valid" and .rows > 0 and .broken == [])) | length' out)" "${#all[@]}"
}

test_a_broken_rule_is_named() {
    needs mono-aot
    mkdir 'my café'
    LC_ALL=C sed 's/Area\x00/\x1bre\xff\x00/' "$seeds/classes.dll" >'my café/Odd.DLL'
    cp "$seeds/classes.dll" "$seeds/classes.il" 'my café'
    expect 1 "$kit" check 'my café'
    contains out '^my café/Odd.DLL: malformed, [0-9]+ rows$'
    contains out "^  string-encoding \(II.24.2.3\) at MethodDef 0x06[0-9A-F]{6} '.x1Bre.xFF': a name is not UTF-8"
    lacks out 'classes\.il'
    expect 1 "$kit" check --json 'my café/Odd.DLL' "$seeds/classes.dll"
    equal "$(jq -r '[.file, .class, .broken[0].rule, .broken[0].token[:4]] | @csv' out | head -n 1)" \
        '"my café/Odd.DLL","malformed","string-encoding","0x06"'
}

test_references_decide_between_valid_and_skewed() {
    needs mono-aot
    mkdir old new
    echo 'public class Library { public static int Count; }' >old.cs
    echo 'public class Library { public int Count; }' >new.cs
    echo 'class User { static int Main() { return Library.Count; } }' >user.cs
    mcs -target:library -out:old/Library.dll old.cs
    mcs -target:library -out:new/Library.dll new.cs
    mcs -r:old/Library.dll user.cs
    expect 1 "$kit" check --target mono-aot user.exe
    contains out "missing-assembly .* 'Library'"
    cp new/Library.dll LIBRARY.DLL
    expect 1 "$kit" check --target mono-aot user.exe
    contains out '^user.exe: skewed'
    contains out "operand-field .* 'Main' IL_0000"
    expect 0 "$kit" check --target mono-aot -r old user.exe
}

test_bad_input_gets_one_line() {
    needs mono-aot
    : >empty.dll
    head -c 700 "$seeds/classes.dll" >cut.dll
    truncate -s 2G huge.dll
    mkdir hollow
    one_line 1 '^empty.dll: malformed: the file is empty$' empty.dll
    one_line 1 'cut off' cut.dll
    one_line 1 'not a .NET assembly' "$kit"
    one_line 2 'huge.dll: .* 1 GiB' huge.dll
    one_line 2 'absent.dll: No such file' absent.dll
    one_line 2 'hollow: .* no .dll or .exe' hollow
    one_line 2 'nowhere: No such file' -r nowhere cut.dll
    one_line 2 'cut.dll: it is not a folder' -r cut.dll cut.dll
    one_line 2 'nonesuch' --target nonesuch cut.dll
    one_line 2 'name a file'
    expect 2 "$kit" check absent.dll empty.dll
    contains out 'empty.dll'
}

test_the_runtime_and_the_compilers_of_the_sdk_are_not_malformed() {
    needs coreclr
    local runtime sdk
    runtime=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \(.*\) \[\(.*\)\]$/\2\/\1/p' | tail -n 1)
    sdk=$(dotnet --list-sdks | sed 's/^\(.*\) \[\(.*\)\]$/\2\/\1/' | tail -n 1)
    # The facades forward types to packages that are not there, so they are skewed.
    expect 1 "$fast_kit" check --json "$runtime" "$sdk/FSharp/FSharp.Core.dll" "$sdk"/Roslyn/bincore/*.dll
    equal "$(jq -r 'select(.class == "malformed") | .file' out)" ''
    equal "$(jq -r 'select(.file | test("/(System.Private.CoreLib|FSharp.Core).dll$")) | .class' out | xargs)" 'valid valid'
}

test_the_libraries_of_mono_are_valid() {
    needs mono-aot
    expect 0 "$fast_kit" check --target mono-aot /usr/lib/mono/4.5/{mscorlib,System,System.Core,System.Xml}.dll
}

# shellcheck disable=SC2016 # the backticks are Markdown
test_the_manual_lists_every_rule() {
    sed -n 's/^ *RULE([A-Z_]*, "\([^"]*\)", "\([^"]*\)", "\([^"]*\)").*/| `\1` | \2 | \3 |/p' \
        "$root/lib/typesystem/failure.h" "$root/lib/typesystem/check/rules.h" | sed 's/<Module>/`&`/' | sort >wanted
    [[ -s wanted ]] || fail "found no rules"
    sed -n '/^## Rules/,$p' "$root/docs/check.md" | grep '^| `' | sort | diff wanted -
}

run_tests "$@"
