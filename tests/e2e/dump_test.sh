#!/usr/bin/env bash
# The `dump` command, and its listing against the official assembler.
# shellcheck source=tests/e2e/il_tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/il_tools.sh"

# assembles_alike FILE: ilasm does not keep the order of one row's attributes, so their lines are compared sorted.
assembles_alike() {
    "$fast_kit" dump "$1" >listing.il
    bash "$seeds/assemble.sh" listing.il
    disassemble_alike "$1" listing.dll '^// MVID|^ *\.custom |^ +[0-9A-F]{2} '
    diff <(disassemble "$1" | grep -av '^// MVID' | sort) <(disassemble listing.dll | grep -av '^// MVID' | sort)
}

test_the_listing_of_each_seed_assembles_to_the_same_assembly() {
    needs_il_tools
    local file
    cp "$seeds"/*.txt .
    for file in "$seeds"/*.dll; do
        assembles_alike "$file"
    done
}

test_what_no_seed_has_assembles_the_same_too() {
    needs_il_tools
    cat >odd.il <<'END'
.assembly extern mscorlib { .ver 4:0:0:0 }
.assembly extern retargetable Other { .publickeytoken = (01 02 03 04 05 06 07 08) .ver 1:0:0:0 .locale "de" .hash = (01) }
.assembly extern Other as Second { .ver 2:0:0:0 }
.assembly odd {}
.module odd.dll
.module extern 'part.netmodule'
.file nometadata notes.txt .hash = (01 02)
.file 'part.netmodule' .hash = (03 04)
.mresource public notes { .file notes.txt at 8 }
.class extern public Part { .file 'part.netmodule' .class 0x02000002 }
.class public 'value'.'it\'s\t\\' extends [Second]Base implements [.module 'part.netmodule']IPart, [Other]'add'
{
    .field public static literal string 'ldarg.0' = "\"quoted\"\n\\"
    .field public static literal string Wide = bytearray (AC 20 00 D8)
    .field public static literal string Empty = ""
    .field public static literal float32 Missing = float32(0x7FC00001)
    .field public static literal float64 Below = float64(0x8000000000000000)
    .field public static literal int64 Least = int64(-9223372036854775808)
    .field public int32[-3...-1,5,] shaped
    .field public int32[...] single
    .method public static vararg void M(int32)
    {
        .maxstack 20
        .zeroinit
        arglist
        ldc.r8 1e+300
        ldc.r8 4.9406564584124654e-324
        ldc.r4 3.40282347e+38
        ldc.r4 float32(0xFF800000)
        ldc.i8 -9223372036854775808
        ldc.i4 -2147483648
        switch ()
        calli unmanaged void()
        ret
    }
}
END
    bash "$seeds/assemble.sh" odd.il
    assembles_alike odd.dll
}

test_the_tables_view_decodes_references() {
    expect 0 "$kit" dump --tables "$seeds/classes.dll"
    contains out '^TypeDef#3: Flags=0x1, Name="Square", Namespace="Shapes", Extends=TypeDef#2 "Shape", FieldList=2,'
    contains out '^Field#1: Flags=0x4, Name="size", Signature=\(06 08\) int32$'
}

test_each_assembly_of_a_case_is_listed() {
    # The footer of docs/formats.md: a part of kind 2 for each reference, then the size, the format and the mark.
    u32() { printf '%b' "$(printf '\\x%02x' $(($1 & 255)) $(($1 >> 8)) 0 0)"; }
    {
        printf '\2\12spans2.dll' && u32 "$(stat -c %s "$seeds/spans.dll")" && cat "$seeds/spans.dll"
        printf '\2\7bad.dll' && u32 2 && printf 'no'
    } >footer
    { cat "$seeds/classes.dll" footer && u32 "$(stat -c %s footer)" && u32 1 && printf AOTSCASE; } >'a cäse.DLL'
    expect 1 "$kit" dump 'a cäse.DLL'
    equal "$(grep -E '^(// ====|\.assembly [cs])' out | xargs)" \
        "// ==== case.dll ==== .assembly classes // ==== spans2.dll ==== .assembly spans"
    contains err '^aotstress: a cäse.DLL: bad.dll: '
}

# refuses STATUS PATTERN ARGUMENT...
refuses() {
    expect "$1" "$kit" dump "${@:3}"
    contains err "$2"
    equal "$(wc -l <err) $(wc -c <out)" "1 0"
}

test_a_file_that_is_no_assembly_gets_one_line() {
    touch empty.dll
    head -c 1000 "$seeds/classes.dll" >cut.dll
    truncate -s 2G large.dll
    refuses 1 'empty.dll: .*empty' empty.dll
    refuses 1 'cut.dll: .*cut off' cut.dll
    refuses 1 'large.dll: .*limit of 1 GiB' large.dll
    refuses 1 'not a .NET assembly' "$fast_kit"
}

test_a_wrong_call_gets_one_line() {
    refuses 2 'missing.dll: No such file' missing.dll
    refuses 2 'is a folder' .
    refuses 2 'name one file'
    refuses 2 'name one file' "$seeds/classes.dll" "$seeds/spans.dll"
    refuses 2 'Unknown option' --nonsense "$seeds/classes.dll"
}

test_a_core_library_lists_whole_in_little_memory() {
    command -v dotnet >/dev/null || missing "the .NET SDK"
    local libraries=("$(dirname "$(realpath "$(command -v dotnet)")")"/shared/*/*/System.Private.CoreLib.dll)
    (ulimit -d 16000 && "$fast_kit" dump "${libraries[0]}") >out
    contains out '^\.class public .* System\.Object$'
    lacks out '/[*/]! '
    (($(stat -c %s out) > 16000 * 1024)) || fail "the listing is smaller than the memory that it was given"
}

run_tests "$@"
