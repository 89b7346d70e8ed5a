#!/usr/bin/env bash
# The tests of geometry, on four ranks.
set -euo pipefail

if [[ -z ${MPIEXEC:-} ]]; then
    echo "skipped: no MPI launcher"
    exit 77
fi
for program in test_constraints test_measure test_pieces test_shares; do
    timeout 300 "$MPIEXEC" -n 4 "${builddir:?}/tests/geometry/$program" >/dev/null
done
