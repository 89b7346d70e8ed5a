#!/usr/bin/env bash
# The tests of fields and contexts on three ranks, and a failure that only one rank knows of.
set -euo pipefail

if [[ -z ${MPIEXEC:-} ]]; then
    echo "skipped: no MPI launcher"
    exit 77
fi
timeout 300 "$MPIEXEC" -n 3 "${builddir:?}/tests/runtime/test_fields" >/dev/null
timeout 300 "$MPIEXEC" -n 3 "$builddir/tests/runtime/test_contexts" >/dev/null

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
status=0
timeout 120 "$MPIEXEC" -n 3 "$builddir/tests/runtime/failing_rank" 2>log || status=$?
cat log
((status != 0 && status != 124))
[[ $(grep '^status' log) == "status 6 on rank 1: a kernel failed: as the test asked" ]]
