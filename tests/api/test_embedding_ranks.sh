#!/usr/bin/env bash
# A program on two ranks that has started MPI, StarPU and StarPU-MPI.
set -euo pipefail

[[ -n ${MPIEXEC:-} ]] || { echo "skipped: no MPI launcher" && exit 77; }
# Polling must not hold the cores of a small machine.
export OMPI_MCA_mpi_yield_when_idle=1 STARPU_NCPU=1
TEST_FILTER=keeps_its_starpu timeout 300 "$MPIEXEC" -n 2 "${builddir:?}/tests/api/test_embedding" --own-mpi
