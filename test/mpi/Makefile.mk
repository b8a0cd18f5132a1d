# Tests that run under mpiexec. Each script launches some of the programs.

mpi_tests = \
    test/mpi/collectives.test \
    test/mpi/faults.test \
    test/mpi/forced.test \
    test/mpi/hierarchy.test \
    test/mpi/hosts.test \
    test/mpi/random.test \
    test/mpi/alloc_mem.test \
    test/mpi/datatypes.test \
    test/mpi/diagnosis.test \
    test/mpi/reductions.test \
    test/mpi/reproducible.test \
    test/mpi/requests.test \
    test/mpi/progress.test \
    test/mpi/offload.test \
    test/mpi/resources.test \
    test/mpi/soak.test \
    test/mpi/variables.test \
    test/mpi/preload.test \
    test/mpi/simulate.test \
    test/mpi/rules.test \
    test/mpi/fuzz.test \
    test/mpi/tune.test \
    test/mpi/bench.test \
    test/mpi/languages.test \
    test/mpi/huge.test \
    test/mpi/mpich-coll.test

EXTRA_DIST += test/mpi/leak-sanitizer.supp test/mpi/thread-sanitizer.supp
EXTRA_DIST += test/mpi/lib.sh test/mpi/mpich-suite.sh test/mpi/hello.f90 test/mpi/hello.cpp

check_LTLIBRARIES += test/mpi/libharness.la
test_mpi_libharness_la_CPPFLAGS = $(harness_cppflags)
test_mpi_libharness_la_SOURCES = \
    test/mpi/harness/arrange.c \
    test/mpi/harness/buffer.c \
    test/mpi/harness/buffer.h \
    test/mpi/harness/case.h \
    test/mpi/harness/collective.c \
    test/mpi/harness/collective.h \
    test/mpi/harness/communicator.c \
    test/mpi/harness/communicator.h \
    test/mpi/harness/element.c \
    test/mpi/harness/element.h \
    test/mpi/harness/harness.h \
    test/mpi/harness/job.c \
    test/mpi/harness/job.h \
    test/mpi/harness/layer.c \
    test/mpi/harness/layer.h \
    test/mpi/harness/layout.c \
    test/mpi/harness/layout.h \
    test/mpi/harness/plan.c \
    test/mpi/harness/protocol.c \
    test/mpi/harness/protocol.h \
    test/mpi/harness/trial.c \
    test/mpi/harness/trial.h

harness_cppflags = -D_GNU_SOURCE $(mpi_cppflags)
harness_ldadd = test/mpi/libharness.la $(mpi_ldadd) -lm

check_PROGRAMS += test/mpi/alloc_mem
test_mpi_alloc_mem_SOURCES = test/mpi/alloc_mem.c
test_mpi_alloc_mem_CPPFLAGS = $(harness_cppflags)
test_mpi_alloc_mem_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/allocations
test_mpi_allocations_SOURCES = test/mpi/allocations.c
test_mpi_allocations_CPPFLAGS = $(harness_cppflags)
test_mpi_allocations_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/collectives
test_mpi_collectives_SOURCES = test/mpi/collectives.c
test_mpi_collectives_CPPFLAGS = $(harness_cppflags)
test_mpi_collectives_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/communicators
test_mpi_communicators_SOURCES = test/mpi/communicators.c
test_mpi_communicators_CPPFLAGS = $(harness_cppflags)
test_mpi_communicators_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/confine
test_mpi_confine_SOURCES = test/mpi/confine.c

# -rpath makes it a shared library, though it is never installed.
check_LTLIBRARIES += test/mpi/libcorrupt.la
test_mpi_libcorrupt_la_SOURCES = test/mpi/corrupt.c src/tools/bench/protocol.c
test_mpi_libcorrupt_la_CPPFLAGS = $(harness_cppflags) -I$(srcdir)/src/tools
test_mpi_libcorrupt_la_LDFLAGS = -module -avoid-version -rpath $(libdir)

check_PROGRAMS += test/mpi/datatypes
test_mpi_datatypes_SOURCES = test/mpi/datatypes.c
test_mpi_datatypes_CPPFLAGS = $(harness_cppflags)
test_mpi_datatypes_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/faults
test_mpi_faults_SOURCES = test/mpi/faults.c test/mpi/injector.c test/mpi/injector.h
test_mpi_faults_CPPFLAGS = $(harness_cppflags)
test_mpi_faults_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/forced
test_mpi_forced_SOURCES = test/mpi/forced.c
test_mpi_forced_CPPFLAGS = $(harness_cppflags)
test_mpi_forced_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/hierarchy test/mpi/grouping test/mpi/traffic
test_mpi_hierarchy_CPPFLAGS = $(harness_cppflags)
test_mpi_hierarchy_LDADD = $(harness_ldadd)
test_mpi_grouping_CPPFLAGS = $(mpi_cppflags)
test_mpi_grouping_LDADD = $(mpi_ldadd)
test_mpi_traffic_CPPFLAGS = $(mpi_cppflags)
test_mpi_traffic_LDADD = $(mpi_ldadd)
test_mpi_hierarchy_SOURCES = test/mpi/hierarchy.c
test_mpi_grouping_SOURCES = test/mpi/grouping.c
test_mpi_traffic_SOURCES = test/mpi/traffic.c

# Only a library with a run path is built as a shared one.
check_LTLIBRARIES += test/mpi/fake_binding.la
test_mpi_fake_binding_la_SOURCES = test/mpi/fake_binding.c
test_mpi_fake_binding_la_CPPFLAGS = $(HWLOC_CFLAGS)
test_mpi_fake_binding_la_LDFLAGS = -module -avoid-version -rpath $(libdir)
test_mpi_fake_binding_la_LIBADD = $(HWLOC_LIBS)

check_PROGRAMS += test/mpi/huge
test_mpi_huge_SOURCES = test/mpi/huge.c
test_mpi_huge_CPPFLAGS = $(harness_cppflags)
test_mpi_huge_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/lifetimes
test_mpi_lifetimes_SOURCES = test/mpi/lifetimes.c
test_mpi_lifetimes_CPPFLAGS = $(harness_cppflags)
test_mpi_lifetimes_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/long_output
test_mpi_long_output_SOURCES = test/mpi/long_output.c
test_mpi_long_output_CPPFLAGS = $(harness_cppflags)
test_mpi_long_output_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/misfit
test_mpi_misfit_SOURCES = test/mpi/misfit.c
test_mpi_misfit_CPPFLAGS = $(harness_cppflags)
test_mpi_misfit_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/mismatch
test_mpi_mismatch_SOURCES = test/mpi/mismatch.c
test_mpi_mismatch_CPPFLAGS = $(harness_cppflags)
test_mpi_mismatch_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/ordering
test_mpi_ordering_SOURCES = test/mpi/ordering.c
test_mpi_ordering_CPPFLAGS = $(harness_cppflags)
test_mpi_ordering_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/predefined
test_mpi_predefined_SOURCES = test/mpi/predefined.c
test_mpi_predefined_CPPFLAGS = $(harness_cppflags)
test_mpi_predefined_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/preloaded
test_mpi_preloaded_SOURCES = test/mpi/preloaded.c
test_mpi_preloaded_CPPFLAGS = $(harness_cppflags)
test_mpi_preloaded_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/random
test_mpi_random_SOURCES = test/mpi/random.c
test_mpi_random_CPPFLAGS = $(harness_cppflags)
test_mpi_random_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/reductions
test_mpi_reductions_SOURCES = test/mpi/reductions.c
test_mpi_reductions_CPPFLAGS = $(harness_cppflags)
test_mpi_reductions_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/reproducible
test_mpi_reproducible_SOURCES = test/mpi/reproducible.c
test_mpi_reproducible_CPPFLAGS = $(harness_cppflags)
test_mpi_reproducible_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/requests
test_mpi_requests_SOURCES = test/mpi/requests.c
test_mpi_requests_CPPFLAGS = $(harness_cppflags)
test_mpi_requests_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/sample
test_mpi_sample_SOURCES = test/mpi/sample.c
test_mpi_sample_CPPFLAGS = $(harness_cppflags)
test_mpi_sample_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/soak
test_mpi_soak_SOURCES = test/mpi/soak.c
test_mpi_soak_CPPFLAGS = $(harness_cppflags)
test_mpi_soak_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/stuck
test_mpi_stuck_SOURCES = test/mpi/stuck.c
test_mpi_stuck_CPPFLAGS = $(harness_cppflags)
test_mpi_stuck_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/truncation
test_mpi_truncation_SOURCES = test/mpi/truncation.c
test_mpi_truncation_CPPFLAGS = $(harness_cppflags)
test_mpi_truncation_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/steering
test_mpi_steering_SOURCES = test/mpi/steering.c
test_mpi_steering_CPPFLAGS = $(harness_cppflags)
test_mpi_steering_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/threads
test_mpi_threads_SOURCES = test/mpi/threads.c
test_mpi_threads_CPPFLAGS = $(harness_cppflags)
test_mpi_threads_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/offload
test_mpi_offload_SOURCES = test/mpi/offload.c
test_mpi_offload_CPPFLAGS = $(harness_cppflags)
test_mpi_offload_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/unattended
test_mpi_unattended_SOURCES = test/mpi/unattended.c
test_mpi_unattended_CPPFLAGS = $(harness_cppflags)
test_mpi_unattended_LDADD = $(harness_ldadd)
