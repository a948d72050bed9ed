#!/usr/bin/env bash
# The benchmarks of docs/benchmarks.md. Run them on an otherwise idle machine:
#   ./build.sh bench                                all, at their usual lengths
#   ./build.sh bench engines [SECONDS]              runs a second of each harness on each engine
#   ./build.sh bench crashes [SECONDS [TARGET...]]  distinct crash signatures, beside blind byte changes
#   ./build.sh bench programs [SECONDS [TARGET...]] programs checked a second, beside one compile and run for each
#   ./build.sh bench guidance [SECONDS [TARGET...]] what guided programs find, beside unguided ones
# Two measurements run at a time, each pinned to a core of its own.
set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
work=$root/build/bench
rm -rf "$work"
mkdir -p "$work"
mapfile -t cores < <(awk '/^Cpus_allowed_list/ { n = split($2, at, /[-,]/); print at[1]; print at[n] }' /proc/self/status)

bench_engines() {
    local seconds=${1-30} harness side engines=(libfuzzer afl) rate kept failures status=0
    printf '%-10s %-10s %8s %12s %9s\n' harness engine runs/s 'inputs kept' failures
    for harness in tables dispatch race; do
        for side in 0 1; do
            taskset -c "${cores[side]}" "$root/build/tests/engine_speed" "$harness" "${engines[side]}" "$seconds" \
                "$work/$harness-${engines[side]}" >"$work/$side" &
        done
        wait
        for side in 0 1; do
            read -r rate kept failures <"$work/$side"
            printf '%-10s %-10s %8d %12d %9d\n' "$harness" "${engines[side]}" "$rate" "$kept" "$failures"
            ((failures == 0)) || status=1
        done
    done
    ((status == 0)) || echo "The inputs that failed are in $work."
    return "$status"
}

bench_crashes() {
    local seconds=${1-60} targets=("${@:2}") target seed runs found blind_runs blind_found
    ((${#targets[@]})) || targets=(crossgen2 ilc mono-aot mono-wasm coreclr)
    printf '%-10s %6s %9s %11s %11s %13s %6s\n' target seed 'kit runs' 'kit crashes' 'blind runs' 'blind crashes' ratio
    for target in "${targets[@]}"; do
        seed=$RANDOM
        taskset -c "${cores[0]}" "$root/build/aotstress" fuzz --target "$target" --time "$seconds" --jobs 1 --seed "$seed" \
            --only mutants --no-minimize -o "$work/$target" >"$work/$target.log" 2>&1 &
        taskset -c "${cores[1]}" "$root/build/tests/blind_bytes" "$target" "$seconds" "$seed" >"$work/blind"
        wait $!
        read -r blind_runs blind_found <"$work/blind"
        read -r runs found < <(jq -r --arg target "$target" \
            '[.runs[$target], ([.findings[] | select(.target == $target and .verdict == "crash")] | length)] | @tsv' \
            "$work/$target/report.json")
        printf '%-10s %6d %9d %11d %11d %13d %6s\n' "$target" "$seed" "$runs" "$found" "$blind_runs" "$blind_found" \
            "$(awk -v kit="$found" -v blind="$blind_found" 'BEGIN { print blind ? sprintf("%.1f", kit / blind) : "-" }')"
    done
}

# two_ways WAY WAY TARGET SECONDS SEED: the results go to $work/WAY.
two_ways() {
    taskset -c "${cores[0]}" "$root/build/tests/program_speed" "$1" "${@:3}" >"$work/$1" &
    taskset -c "${cores[1]}" "$root/build/tests/program_speed" "$2" "${@:3}" >"$work/$2"
    wait $!
}

bench_programs() {
    local seconds=${1-30} targets=("${@:2}") target seed packed alone
    ((${#targets[@]})) || targets=(crossgen2 ilc mono-aot coreclr)
    printf '%-10s %6s %9s %8s %6s\n' target seed packed/s alone/s ratio
    for target in "${targets[@]}"; do
        seed=$RANDOM
        two_ways guided alone "$target" "$seconds" "$seed"
        read -r packed _ <"$work/guided"
        read -r alone _ <"$work/alone"
        printf '%-10s %6d %9.1f %8.2f %6.0f\n' "$target" "$seed" "$packed" "$alone" \
            "$(awk -v packed="$packed" -v alone="$alone" 'BEGIN { print packed / alone }')"
    done
}

bench_guidance() {
    local seconds=${1-60} targets=("${@:2}") target seed way
    ((${#targets[@]})) || targets=(crossgen2 ilc)
    printf '%-10s %6s %-9s %10s %11s %14s %6s %7s\n' target seed way programs/s 'model parts' 'wrong programs' kinds causes
    for target in "${targets[@]}"; do
        seed=$RANDOM
        two_ways guided unguided "$target" "$seconds" "$seed"
        for way in guided unguided; do
            xargs printf '%-10s %6d %-9s %10.0f %11d %14d %6d %7d\n' "$target" "$seed" "$way" <"$work/$way"
        done
    done
}

case ${1-} in
engines | crashes | programs | guidance) "bench_$1" "${@:2}" ;;
'')
    bench_engines 30
    echo
    bench_crashes 60
    echo
    bench_programs 30
    echo
    bench_guidance 60
    ;;
*)
    echo "bench: there is no benchmark '$1'; there are: engines, crashes, programs, guidance" >&2
    exit 2
    ;;
esac
