test_programs += tests/solver/test_solver
