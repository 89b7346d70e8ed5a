#!/usr/bin/env bash
# A traced run converts, its tasks carry their labels, and tools/trace-summary's numbers and chart agree with it.
set -euo pipefail

skip() { echo "skipped: $*" && exit 77; }
command -v python3 >/dev/null || skip "no python3"
command -v starpu_fxt_tool >/dev/null || skip "no starpu_fxt_tool"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
summary=${srcdir:?}/tools/trace-summary
small=(--set 'grid.nb_grid_pts=[16,12]' --set compute.device=cpu)

# holds FILE EXPRESSION: the Python expression is true of the summary `s` in FILE.
holds() {
    python3 -c 'import json, sys; s = json.load(open(sys.argv[1])); sys.exit(not eval(sys.argv[2]))' "$@" && return
    cat "$1"
    echo "not true of $1: $2"
    exit 1
}

# refuses TEXT ARGUMENT...
refuses() {
    local status=0
    "$summary" "${@:2}" 2>message || status=$?
    cat message
    [[ $status == 2 ]] && grep -qF -- "$1" message
}

"${STARCELL:?}" optimize "${small[@]}" --set optimizer.max_iterations=2 --set optimizer.coarse_grids=0 --trace one
"$summary" one --json --svg chart.svg >one.json
holds one.json '{"sensitivity", "simp_derivative"} <= s["codelets"].keys()'
holds one.json 'list(s["load_cases"]) == ["0", "1", "2"]'
holds one.json '{1, 2} <= set(s["iterations"])'
holds one.json 'not any(route.startswith("MPI") for route in s["transfers"])'
holds one.json 'all(abs(w["idle"] - 1 + w["ms"] / s["to_ms"]) < 1e-6 for w in s["workers"].values())'

starpu_fxt_tool -i one/prof_file_*
holds one.json "s['codelets']['sensitivity']['tasks'] == $(grep -cxE 'Name: (starcell_)?sensitivity' tasks.rec)"

python3 -c 'import xml.etree.ElementTree as tree; print(*(e.text for e in tree.parse("chart.svg").iter()), sep="\n")' >labels
holds one.json "{next(iter(s['codelets'])), *s['workers']} <= set(open('labels').read().splitlines())"

"$summary" one --json --iteration 2 >window.json
holds window.json '2 in s["iterations"] and s["from_ms"] > 0'
"$summary" one | grep '^sensitivity '

refuses "--iteration is 99" one --iteration 99
refuses "is empty" one --from 2 --to 1
refuses "nowhere holds no prof_file" nowhere

STARPU_FXT_TRACE=1 STARPU_FXT_PREFIX=$work/variables "$STARCELL" evaluate "${small[@]}" --gradient gradient.npy
"$summary" variables --json >variables.json
holds variables.json '"sensitivity" in s["codelets"]'

"$STARCELL" sweep "${small[@]}" --set optimizer.max_iterations=2 --vary "initial_density.seed=[$(seq -s, 11)]" --trace many
"$summary" many --json --svg many.svg --color design >many.json
holds many.json 'list(s["designs"]) == [str(number) for number in range(1, 12)]'
holds many.json 'sum(d["tasks"] for d in s["designs"].values()) == sum(c["tasks"] for c in s["codelets"].values())'
holds one.json 'not s["designs"]'
grep -q 'design 11' many.svg

[[ -n ${MPIEXEC:-} ]] || skip "no MPI launcher"
timeout 300 "$MPIEXEC" -n 2 "$STARCELL" evaluate "${small[@]}" --trace two
"$summary" two --json >two.json
holds two.json '{name.split()[1] for name, worker in s["workers"].items() if worker["tasks"]} == {"0", "1"}'
holds two.json 'all(s["transfers"][f"MPI rank {r} > rank {1 - r}"]["bytes"] >= 12 * 8 for r in (0, 1))'

status=0
"$STARCELL" evaluate "${small[@]}" --trace two 2>message || status=$?
[[ $status == 2 ]]
grep -F "run on 2 ranks" message
