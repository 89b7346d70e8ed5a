#!/usr/bin/env bash
# The tests of fields, on three ranks.
set -euo pipefail

if [[ -z ${MPIEXEC:-} ]]; then
    echo "skipped: no MPI launcher"
    exit 77
fi
timeout 300 "$MPIEXEC" -n 3 "${builddir:?}/tests/runtime/test_fields" >/dev/null
