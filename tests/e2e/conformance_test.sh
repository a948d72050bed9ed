#!/usr/bin/env bash
# The reader against System.Reflection.Metadata and the writer against ildasm, on the assemblies of the installed .NET
# runtimes, SDKs and Mono. By default each test takes a sample; CONFORMANCE=all takes every distinct file.
# shellcheck source=tests/e2e/il_tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/il_tools.sh"

tools=$root/build/tests
mono=/usr/lib/mono

find_installation() {
    needs_il_tools
    command -v mono >/dev/null || missing Mono
    dotnet_root=$(dirname "$(realpath "$(command -v dotnet)")")
    roslyn=$dotnet_root/sdk/$(dotnet --version)/Roslyn/bincore
    framework=$(printf '%s\n' "$dotnet_root"/shared/Microsoft.NETCore.App/* | sort -V | tail -n 1)
}

# assemblies STEP SIZE: every STEPth file of those below SIZE kilobytes, or all that differ in content.
assemblies() {
    local search=(find "$dotnet_root" "$mono" -type f '(' -iname '*.dll' -o -iname '*.exe' ')')
    if [[ ${CONFORMANCE-} == all ]]; then
        "${search[@]}" -exec sha1sum {} + | LC_ALL=C sort | uniq -w 40 | cut -c 43- | LC_ALL=C sort
    else
        "${search[@]}" -size "-$2k" ! -name '*.resources.dll' | LC_ALL=C sort | sed -n "1~$1p"
    fi
}

# report TEXT: a TAP comment, which a passing test's log would swallow.
exec {report_to}>&1
report() {
    echo "# $*" >&"$report_to"
}

# add_runtime_config PROGRAM.dll
add_runtime_config() {
    jq -n --arg version "${framework##*/}" '{runtimeOptions: {framework: {name: "Microsoft.NETCore.App", $version}}}' \
        >"${1%.dll}.runtimeconfig.json"
}

# compile_digests CSC_FOLDER OUTPUT_FOLDER
compile_digests() {
    local name references=()
    for name in Private.CoreLib Runtime Console Linq Collections Collections.Immutable Reflection.Metadata; do
        references+=("-r:$framework/System.$name.dll")
    done
    mkdir -p "$2"
    dotnet "$1/csc.dll" -nologo -optimize -deterministic "${references[@]}" -out:"$2/Digests.dll" \
        "$root/tests/tools/Digests.cs"
    add_runtime_config "$2/Digests.dll"
}

test_the_reader_agrees_with_system_reflection_metadata() {
    find_installation
    compile_digests "$roslyn" .
    mkdir seeds
    (cd seeds && "$tools/write_seeds")
    # The other reader refuses the platform tables.
    rm seeds/platform_tables.dll
    {
        printf '%s\n' seeds/* "$framework/System.Private.CoreLib.dll" "$mono/4.5/mscorlib.dll"
        assemblies 10 4000
    } >files
    "$tools/digests" <files >ours
    dotnet Digests.dll <files >theirs
    diff ours theirs
    contains ours 'CoreLib.dll	bodies	[0-9]{6}'
    report "$(grep -c '	cells	' ours) assemblies agree; both readers refuse $(grep -c '	no-assembly	' ours) files"
}

# rewrite_all KIND PATTERN: for the files of that kind in `kinds`, with the lines that may differ.
rewrite_all() {
    local file count=0
    while IFS= read -r file; do
        "$tools/rewrite" "$file" >rewritten.dll
        disassemble_alike "$file" rewritten.dll "$2"
        count=$((count + 1))
    done < <(grep -F "	$1	" kinds | cut -f 1)
    ((count > 0)) || fail "no $1 assembly was found"
    report "$count $1 assemblies disassemble the same"
}

test_rewritten_il_only_assemblies_disassemble_the_same() {
    find_installation
    { printf '%s\n' "$seeds"/*.dll && assemblies 30 600; } | "$tools/digests" >kinds
    rewrite_all il-only '^$'
}

# The writer leaves the native code behind, and with it the header of a native image.
test_rewritten_ready_to_run_assemblies_disassemble_the_same() {
    find_installation
    assemblies 30 600 | "$tools/digests" >kinds
    rewrite_all ready-to-run '^\.(imagebase|stackreserve|corflags|subsystem|file alignment) '
}

test_rewritten_seeds_print_the_same() {
    find_installation
    local source name
    mkdir before after
    while IFS= read -r source; do
        name=$(basename "$source" .il).dll
        cp "$seeds/$name" before
        "$tools/rewrite" "$seeds/$name" >"after/$name"
        add_runtime_config "before/$name"
        add_runtime_config "after/$name"
        dotnet "before/$name" >wanted
        contains wanted .
        dotnet "after/$name" | cmp wanted -
        mono "after/$name" | cmp wanted -
    done < <(grep -l '\.entrypoint' "$seeds"/*.il)
    [[ -e wanted ]] || fail "no seed has an entry point"
}

test_the_rewritten_mono_compiler_compiles_on_a_rewritten_core_library() {
    find_installation
    mkdir rewritten
    "$tools/rewrite" "$mono/4.5/mcs.exe" >rewritten/mcs.exe
    "$tools/rewrite" "$mono/4.5/mscorlib.dll" >rewritten/mscorlib.dll
    echo 'class P { static void Main() { System.Console.Write(typeof(int).Assembly.Location); } }' >program.cs
    # Mono would match its precompiled code by MVID, and that code knows the old offsets of strings.
    MONO_PATH=$PWD/rewritten mono --optimize=-aot rewritten/mcs.exe program.cs
    equal "$(MONO_PATH=$PWD/rewritten mono --optimize=-aot program.exe)" "$(pwd -P)/rewritten/mscorlib.dll"
}

test_the_rewritten_sdk_compiler_gives_the_same_bytes() {
    find_installation
    local name
    mkdir rewritten
    cp "$roslyn"/*.json "$roslyn"/*.dll rewritten
    for name in csc Microsoft.CodeAnalysis Microsoft.CodeAnalysis.CSharp; do
        "$tools/rewrite" "$roslyn/$name.dll" >"rewritten/$name.dll"
    done
    compile_digests "$roslyn" before
    compile_digests rewritten after
    cmp before/Digests.dll after/Digests.dll
}

run_tests "$@"
