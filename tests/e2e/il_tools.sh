#!/usr/bin/env bash
# Sourced by the suites that use the official assembler and disassembler.
# shellcheck source=tests/e2e/suite.sh
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

needs_il_tools() {
    command -v dotnet >/dev/null || missing "the .NET SDK"
    il_tools=$(bash "$seeds/il_tools.sh")
}

# disassemble FILE: what ildasm prints, less what follows from the file's layout. That is the address at which ildasm
# mapped it, the offsets of resources, and the addresses, order and padding of field data.
disassemble() {
    "$il_tools/ildasm" -utf8 "$1" | LC_ALL=C awk '
        /^\/\/ Image base: / { next }
        /^ *\/\/ Offset: 0x/ { sub(/Offset: 0x[0-9A-F]+ /, "") }
        /^\.data / { match($0, /[DIT]_[0-9A-F]+/); block = substr($0, RSTART, RLENGTH); sub(/_[0-9A-F]+/, "") }
        block != "" && /^(\.data |  )/ { data[block, lines[block]++] = $0; next }
        { block = "" }
        match($0, / at [DIT]_[0-9A-F]+$/) {
            label = substr($0, RSTART + 4)
            if (!(label in number))
                labels[number[label] = ++count] = label
            $0 = substr($0, 1, RSTART + 5) number[label]
        }
        { print }
        END {
            for (used = 1; used <= count; used++)
                for (line = 0; line < lines[labels[used]]; line++)
                    print data[labels[used], line]
        }'
}

# disassemble_alike FILE OTHER [PATTERN]: lines that match the pattern may differ.
disassemble_alike() {
    local text=$BASHPID
    disassemble "$1" | grep -avE -- "${3-^$}" >"$text.before"
    disassemble "$2" | grep -avE -- "${3-^$}" >"$text.after"
    contains "$text.before" '^\.module '
    cmp -s "$text.before" "$text.after" || fail "$1 differs:"$'\n'"$(diff "$text.before" "$text.after" | head -n 20)"
    rm "$text.before" "$text.after"
}
