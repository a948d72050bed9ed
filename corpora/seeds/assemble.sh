#!/usr/bin/env bash
# assemble.sh [-o FOLDER] [FILE.il...]
# Builds NAME.dll from each NAME.il, by default from every seed and beside it. The same ilasm always gives the same bytes.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
output=
if [[ ${1-} == -o ]]; then
    output=$(realpath "$2")
    shift 2
fi
(($#)) || set -- "$here"/*.il
tools=$(bash "$here/il_tools.sh")

for source; do
    name=$(basename "$source" .il)
    kind=-dll
    ! grep -q '^ *\.entrypoint' "$source" || kind=-exe
    # ilasm looks for the file of a resource in the current folder, and some input makes it loop forever.
    (cd "$(dirname "$source")" && timeout 60 "$tools/ilasm" -nologo -quiet -det "$kind" -output="${output:-.}/$name.dll" "$name.il")
done
