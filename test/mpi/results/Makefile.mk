# Every collective gives the right result: each protocol, type, op and size.

mpi_tests += test/mpi/results/collectives.test
mpi_tests += test/mpi/results/forced.test
mpi_tests += test/mpi/results/random.test
mpi_tests += test/mpi/results/intercomm.test
mpi_tests += test/mpi/results/declined.test
mpi_tests += test/mpi/results/datatypes.test
mpi_tests += test/mpi/results/reductions.test
mpi_tests += test/mpi/results/reproducible.test
mpi_tests += test/mpi/results/huge.test

check_PROGRAMS += test/mpi/collectives
test_mpi_collectives_SOURCES = test/mpi/results/collectives.c
test_mpi_collectives_CPPFLAGS = $(harness_cppflags)
test_mpi_collectives_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/long_output
test_mpi_long_output_SOURCES = test/mpi/results/long_output.c
test_mpi_long_output_CPPFLAGS = $(harness_cppflags)
test_mpi_long_output_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/forced
test_mpi_forced_SOURCES = test/mpi/results/forced.c
test_mpi_forced_CPPFLAGS = $(harness_cppflags)
test_mpi_forced_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/unsupported
test_mpi_unsupported_SOURCES = test/mpi/results/unsupported.c
test_mpi_unsupported_CPPFLAGS = $(harness_cppflags)
test_mpi_unsupported_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/random
test_mpi_random_SOURCES = test/mpi/results/random.c
test_mpi_random_CPPFLAGS = $(harness_cppflags)
test_mpi_random_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/datatypes
test_mpi_datatypes_SOURCES = test/mpi/results/datatypes.c
test_mpi_datatypes_CPPFLAGS = $(harness_cppflags)
test_mpi_datatypes_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/reductions
test_mpi_reductions_SOURCES = test/mpi/results/reductions.c
test_mpi_reductions_CPPFLAGS = $(harness_cppflags)
test_mpi_reductions_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/predefined
test_mpi_predefined_SOURCES = test/mpi/results/predefined.c
test_mpi_predefined_CPPFLAGS = $(harness_cppflags)
test_mpi_predefined_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/repeats
test_mpi_repeats_SOURCES = test/mpi/results/repeats.c
test_mpi_repeats_CPPFLAGS = $(harness_cppflags)
test_mpi_repeats_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/reproducible
test_mpi_reproducible_SOURCES = test/mpi/results/reproducible.c
test_mpi_reproducible_CPPFLAGS = $(harness_cppflags)
test_mpi_reproducible_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/huge
test_mpi_huge_SOURCES = test/mpi/results/huge.c
test_mpi_huge_CPPFLAGS = $(harness_cppflags)
test_mpi_huge_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/intercomm
test_mpi_intercomm_SOURCES = test/mpi/results/intercomm.c
test_mpi_intercomm_CPPFLAGS = $(harness_cppflags)
test_mpi_intercomm_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/insignificant
test_mpi_insignificant_SOURCES = test/mpi/results/insignificant.c
test_mpi_insignificant_CPPFLAGS = $(harness_cppflags)
test_mpi_insignificant_LDADD = $(harness_ldadd)
