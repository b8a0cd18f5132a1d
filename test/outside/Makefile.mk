# Programs that others wrote, run on the layer. Only the full suite has them.

mpi_tests += test/outside/mpich.test test/outside/programs.test
EXTRA_DIST += test/outside/collectives.py
