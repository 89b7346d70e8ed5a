#!/usr/bin/env bash
# The parts of printable designs, on four ranks.
set -euo pipefail

if [[ -z ${MPIEXEC:-} ]]; then
    echo "skipped: no MPI launcher"
    exit 77
fi
timeout 300 "$MPIEXEC" -n 4 "${builddir:?}/tests/design/test_parts" >/dev/null
