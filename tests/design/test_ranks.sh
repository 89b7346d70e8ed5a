#!/usr/bin/env bash
# The design maps and the parts of printable designs, on four ranks.
set -euo pipefail

if [[ -z ${MPIEXEC:-} ]]; then
    echo "skipped: no MPI launcher"
    exit 77
fi
for program in test_folded test_maps test_parts test_surface; do
    timeout 300 "$MPIEXEC" -n 4 "${builddir:?}/tests/design/$program" >/dev/null
done
