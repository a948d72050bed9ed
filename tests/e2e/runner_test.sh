#!/usr/bin/env bash
# The runner, on fake compilers: definitions, signatures, limits, the sandbox and clean-up.
# shellcheck source=tests/e2e/suite.sh disable=SC2016 # the definitions hold shell text of their own
source "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

run=$root/build/tests/run_target

# judged ARGUMENT...: the verdict and signature of each case.
judged() {
    "$run" "$@" | cut -f1,2 | tr '\t' ' '
}

# native_target [LINE...]: fake.ini runs tests/tools/fake_compiler.c, and WORD.dll makes it do WORD.
native_target() {
    local word
    mkdir tool
    cp "$root/build/tests/fake_compiler" tool
    printf '%s\n' '[folders]' 'TOOL = tool' '[compile]' 'command = "$TOOL/fake_compiler" "case/$ASSEMBLY"' "$@" >fake.ini
    for word in ping pong spiral write read spin hoard doze babble fine; do
        echo "$word" >"$word.dll"
    done
}

# shell_target [LINE...]: fake.ini passes the control, and runs any other case as a shell script.
shell_target() {
    printf '%s\n' '[compile]' \
        'command = sh -c '\''[ "$0" = control.dll ] || . "case/$0"'\'' "$ASSEMBLY" "$@"' "$@" >fake.ini
}

# eventually COMMAND...
eventually() {
    local try
    for ((try = 0; try < 300; try++)); do
        ! "$@" || return 0
        sleep 0.1
    done
    fail "never true: $*"
}

is_empty() {
    [[ -z $(ls -A "$1") ]]
}

runs() {
    pgrep -fx "$1" >/dev/null
}

is_gone() {
    ! runs "$1"
}

test_silent_crashes_are_told_apart() {
    native_target
    equal "$(judged fake.ini {ping,pong,spiral,write,read,fine}.dll)" "crash stack overflow in ping, pong
crash stack overflow in ping, pong
crash stack overflow in spiral
crash SIGSEGV in write_nowhere
crash SIGSEGV in read_nowhere
ok "
}

test_a_stripped_program_has_steady_fingerprints() {
    native_target
    strip tool/fake_compiler
    judged fake.ini {write,read,write}.dll >out
    contains out '^crash SIGSEGV in fake_compiler#[0-9a-f]{8}$'
    equal "$(sed -n 1p out)" "$(sed -n 3p out)"
    equal "$(sort -u out | wc -l)" 2
}

test_runaways_are_stopped_and_placed() {
    native_target '[limits]' 'megabytes = 512'
    equal "$(judged --impatient fake.ini {spin,hoard,spin,doze,fine}.dll)" "hang hang in spin
out-of-memory out of memory in hoard
hang hang in spin
hang hang in pause
ok "
}

test_output_is_capped() {
    native_target
    expect 0 "$run" --output fake.ini babble.dll
    contains out '^crash.exit status 7'
    contains out 'some output is left out'
    (($(wc -c <out) < 200000)) || fail "the output is too long"
}

test_the_innermost_exception_and_its_first_own_frame_count() {
    shell_target '[target]' 'base = dotnet-output'
    local name
    for name in First Second; do
        cat >"$name.dll" <<END
cat <<'TEXT'
Error: One or more errors occurred.
System.AggregateException: One or more errors occurred. (method '[$name]T.M()')
 ---> ILCompiler.CodeGenerationFailedException: Code generation failed for method '[$name]T.M()'
 ---> System.ArgumentException: An item with the same key has already been added. Key: $name
   at System.ThrowHelper.ThrowAddingDuplicate[T](T) + 0x14
   at System.Collections.Generic.Dictionary\`2.TryInsert(TKey) + 0x${#name}
   at ILCompiler.Mangler.Add(String) + 0x${#name}c
   --- End of inner exception stack trace ---
   at ILCompiler.Program.Run() + 0x7b0
 ---> (Inner Exception #1) System.BadImageFormatException: Read out of bounds.
TEXT
exit 1
END
    done
    printf 'echo "Unhandled exception. System.BadImageFormatException: Invalid row count: 77"; kill -ABRT $$' >clean.dll
    equal "$(judged fake.ini {First,Second,clean}.dll)" "crash ArgumentException in ILCompiler.Mangler.Add
crash ArgumentException in ILCompiler.Mangler.Add
rejected BadImageFormatException: Invalid row count"
}

test_sanitizer_reports_and_oracles() {
    shell_target '[target]' 'base = sanitizer-output'
    printf '%s\n' 'echo "==12==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x6020 at pc 0x55"' \
        'echo "    #0 0x55 in __asan_memcpy (a+0x1)"; echo "    #1 0x56 in read_row lib/row.c:3:1"; exit 1' >asan.dll
    echo 'echo "oracle: a slot is filled"; echo "==1== ERROR: libFuzzer: deadly signal"; exit 77' >oracle.dll
    equal "$(judged fake.ini {asan,oracle}.dll)" "crash AddressSanitizer: heap-buffer-overflow in read_row
crash oracle: a slot is filled"
}

test_a_failing_control_makes_everything_not_run() {
    printf '[compile]\ncommand = false\n' >fake.ini
    printf '[compile]\ncommand = no-such-compiler\n' >absent.ini
    printf '[folders]\nTOOL = nowhere\n[compile]\ncommand = true\n' >lost.ini
    equal "$(judged fake.ini fake.ini)" "not-run a known-good assembly does not pass (crash: exit status 1)"
    [[ $(judged absent.ini fake.ini) == "not-run its command cannot start"*no-such-compiler* ]]
    equal "$(judged lost.ini fake.ini)" "not-run lost is not installed: its folder TOOL does not exist"
}

test_stages_run_in_order_and_share_their_output_folder() {
    printf '%s\n' '[compile]' 'command = cp "case/$ASSEMBLY" out/object' '[link]' 'command = mv out/object out/program' \
        '[run]' 'command = sh -c "! grep -q bad out/program"' >fake.ini
    echo bad >bad.dll
    echo good >good.dll
    equal "$(judged fake.ini {bad,good}.dll)" $'crash exit status 1\nok '
}

test_knobs_take_only_their_listed_values() {
    shell_target '[environment]' 'LEVEL = $level' '[knob level]' 'low = 3' 'high = 9'
    echo 'exit "$LEVEL"' >case.dll
    equal "$(judged fake.ini case.dll)" "crash exit status 3"
    equal "$(judged level=high fake.ini case.dll)" "crash exit status 9"
    equal "$(judged 'level=4' fake.ini case.dll)" "not-run 'level=4' is not a setting of fake: level is one of low, high"
    equal "$(judged other=low fake.ini case.dll)" "not-run fake has no knob 'other'"
}

test_mistakes_in_a_definition_name_their_line() {
    local text wanted
    while IFS='|' read -r text wanted; do
        printf '%b' "$text" >own.ini
        expect 2 "$kit" targets own.ini
        contains err "^aotstress: own.ini:$wanted"
    done <<'END'
[compile]\ncomand = x|2: there is no key 'comand' in \[compile\]
[verdicts]\n\ncrash = (|3: .*regular expression
[verdicts]\nbroken = x|2: there is no verdict
[target]\nbase = gcc|2: there is no built-in definition
[target]\nbase = ilc\nquick = mode=fast|3: .*one of whole-program, multifile
[target]\nunsupported = goto|2: there is no feature
[limits]\nseconds = soon|2: seconds must be a number
[environment]\nA-B = 1|2: .*shell variable
[target]\njust words|2: expected
[target]\nname = x| it has no .*command
END
}

test_long_lines_crlf_and_a_byte_order_mark() {
    local long
    long=$(printf 'x%.0s' {1..5000})
    printf '\xEF\xBB\xBF[compile]\r\ncommand = sh -c '\''[ $0 = control.dll ] || { echo %s ; exit 5; }'\''\r\n  "$ASSEMBLY"\r\n' \
        "$long" >fake.ini
    printf '[verdicts]\r\nrejected = ^(x)x{4999}$\r\n' >>fake.ini
    equal "$(judged fake.ini fake.ini)" "rejected x"
}

test_the_sandbox_hides_the_machine() {
    shell_target
    echo secret >secret
    cat >case.dll <<END
[ ! -e '$PWD/secret' ] && [ -z "\$SECRET" ] || exit 3
! touch case/new && ! touch /usr/new && ! touch /new && touch out/new || exit 4
[ "\$(grep -c : /proc/net/dev)" = "\$(grep -cE '^ *(lo|[a-z0-9_]*(tunl|tnl|gre|tap|sit|vti|erspan)0):' /proc/net/dev)" ] || exit 5
[ "\$(ulimit -c)" = 0 ] || exit 6
END
    echo '[ ! -e out/new ]' >next.dll
    equal "$(HOME=$PWD SECRET=1 judged fake.ini case.dll next.dll)" $'ok \nok '
}

test_without_bubblewrap_only_compilers_run() {
    mkdir bin
    printf '#!/bin/sh\necho "bwrap: no namespaces" >&2\nexit 1\n' >bin/bwrap
    chmod +x bin/bwrap
    printf '[compile]\ncommand = true\n' >compiler.ini
    printf '[run]\ncommand = touch %q\n' "$PWD/ran" >runtime.ini
    PATH=$PWD/bin:$PATH expect 0 "$run" compiler.ini compiler.ini compiler.ini
    equal "$(grep -c ^ok out) $(grep -c 'bubblewrap cannot start (bwrap: no namespaces)' err)" "2 1"
    PATH=$PWD/bin:$PATH expect 0 "$run" runtime.ini compiler.ini
    contains out '^not-run.*bubblewrap'
    [[ ! -e ran ]]
}

# ends_cleanly SIGNAL ARGUMENT...: the case starts a sleeper that leaves its session, and then waits.
ends_cleanly() {
    local signal=$1 sleeper="sleep 9$RANDOM$RANDOM" started
    shift
    mkdir -p scratch
    echo "setsid $sleeper & wait" >case.dll
    TMPDIR=$PWD/scratch "$run" "$@" >out &
    started=$!
    eventually runs "$sleeper"
    kill "-$signal" "$started"
    wait "$started" || true
    eventually is_gone "$sleeper"
    eventually is_empty scratch
}

test_nothing_outlives_the_kit() {
    shell_target
    ends_cleanly KILL fake.ini case.dll
    ends_cleanly KILL command case.dll -- sh @@
    ends_cleanly INT fake.ini case.dll
    contains out '^not-run.cancelled'
}

test_a_resident_failure_counts_only_if_it_repeats_alone() {
    mkdir tool
    cat >tool/serve <<'END'
[ "$2" = --resident ] || { ! grep -q always "$1" || kill -SEGV $$; exit 0; }
echo 0 >&0
while read -r path; do
    ! grep -q 'always\|crowded' "$path" || kill -SEGV $$
    echo resident
    echo 0 >&0
done
END
    printf '%s\n' '[folders]' 'TOOL = tool' '[run]' 'command = sh "$TOOL/serve" "case/$ASSEMBLY"' 'resident = --resident' >fake.ini
    echo always >always.dll
    echo crowded >crowded.dll
    expect 0 "$run" --output fake.ini {always,crowded}.dll fake.ini
    equal "$(grep -oE '^(crash|ok|resident)' out | xargs)" "crash ok ok resident"
}

test_a_command_runs_where_the_user_is_and_leaks_no_path() {
    mkdir -p home/private
    printf '#!/bin/sh\necho "$MARK $PWD $HOME/private $1"\n! grep -q bad "$1" || exit 4\n' >home/private/tool
    chmod +x home/private/tool
    echo bad >case.dll
    HOME=$PWD/home MARK=seen expect 0 "$run" --output --repro repro command case.dll -- "$PWD/home/private/tool" @@
    contains out '^crash.exit status 4'
    contains out '^seen \. .*private case/case.dll$'
    lacks repro/repro.sh "$PWD"
    expect 1 sh repro/repro.sh
    equal "$(judged command case.dll -- sh -c 'echo "oracle: sums agree"; exit 1' @@)" "crash oracle: sums agree"
    equal "$(judged command case.dll -- no-such-tool @@)" "not-run no-such-tool: there is no such program"
    expect 2 "$run" command case.dll -- true
}

test_a_repro_script_takes_any_name_and_signature() {
    shell_target '[verdicts]' 'crash = ^failed: (.*)'
    local name='it'\''s $(touch a) `touch b` é.DLL'
    cat >"$name" <<'END'
echo 'failed: "$(touch c)" `touch d` \ '\'' END_OF_FILE'; exit 1
END
    expect 0 "$run" --repro 'my repro' fake.ini "$name"
    expect 1 sh 'my repro/repro.sh'
    echo 'echo failed: otherwise; exit 1' >"my repro/case/$name"
    expect 0 sh 'my repro/repro.sh'
    rm -r 'my repro/case'
    expect 125 sh 'my repro/repro.sh'
    lacks err 'touch|not found'
}

test_a_repro_script_keeps_the_limits() {
    native_target '[limits]' 'seconds = 1' 'megabytes = 64'
    local word
    for word in spin hoard ping; do
        expect 0 "$run" --repro "$word" fake.ini "$word.dll"
        TOOL=tool expect 1 sh "$word/repro.sh"
        lacks "$word/repro.sh" "$PWD"
    done
    expect 125 sh ping/repro.sh
    cp fine.dll ping/case/ping.dll
    TOOL=tool expect 0 sh ping/repro.sh
}

run_tests "$@"
