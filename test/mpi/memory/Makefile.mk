# What the layer takes and gives back: heap, shared memory, files and tags.

mpi_tests += test/mpi/memory/alloc_mem.test
mpi_tests += test/mpi/memory/containers.test
mpi_tests += test/mpi/memory/routes.test
mpi_tests += test/mpi/memory/shared-malloc.test
mpi_tests += test/mpi/memory/resources.test
mpi_tests += test/mpi/memory/leftovers.test
mpi_tests += test/mpi/memory/soak.test
EXTRA_DIST += test/mpi/memory/allocate.f90 test/mpi/memory/new.cpp

check_PROGRAMS += test/mpi/alloc_mem
test_mpi_alloc_mem_SOURCES = test/mpi/memory/alloc_mem.c
test_mpi_alloc_mem_CPPFLAGS = $(harness_cppflags)
test_mpi_alloc_mem_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/allocations
test_mpi_allocations_SOURCES = test/mpi/memory/allocations.c
test_mpi_allocations_CPPFLAGS = $(harness_cppflags)
test_mpi_allocations_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/children
test_mpi_children_SOURCES = test/mpi/memory/children.c
test_mpi_children_CPPFLAGS = $(harness_cppflags)
test_mpi_children_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/communicators
test_mpi_communicators_SOURCES = test/mpi/memory/communicators.c
test_mpi_communicators_CPPFLAGS = $(harness_cppflags)
test_mpi_communicators_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/routes
test_mpi_routes_SOURCES = test/mpi/memory/routes.c
test_mpi_routes_CPPFLAGS = $(harness_cppflags)
test_mpi_routes_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/shared_malloc
test_mpi_shared_malloc_SOURCES = test/mpi/memory/shared_malloc.c
test_mpi_shared_malloc_CPPFLAGS = $(harness_cppflags)
test_mpi_shared_malloc_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/shuttles
test_mpi_shuttles_SOURCES = test/mpi/memory/shuttles.c
test_mpi_shuttles_CPPFLAGS = $(harness_cppflags)
test_mpi_shuttles_LDADD = $(harness_ldadd)

check_PROGRAMS += test/mpi/soak
test_mpi_soak_SOURCES = test/mpi/memory/soak.c
test_mpi_soak_CPPFLAGS = $(harness_cppflags)
test_mpi_soak_LDADD = $(harness_ldadd)

check_LTLIBRARIES += test/mpi/fake_yama.la
test_mpi_fake_yama_la_SOURCES = test/mpi/memory/fake_yama.c
test_mpi_fake_yama_la_CPPFLAGS = -D_GNU_SOURCE
test_mpi_fake_yama_la_LDFLAGS = -module -avoid-version -rpath $(libdir)

check_LTLIBRARIES += test/mpi/own_allocator.la
test_mpi_own_allocator_la_SOURCES = test/mpi/memory/own_allocator.c
test_mpi_own_allocator_la_LDFLAGS = -module -avoid-version -rpath $(libdir)
