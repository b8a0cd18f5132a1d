unit_tests = test/unit/test_kernel test/unit/test_layout
check_PROGRAMS += $(unit_tests)

test_unit_test_kernel_CPPFLAGS = $(layer_cppflags)
test_unit_test_kernel_CFLAGS = $(AM_CFLAGS) -Wno-psabi
test_unit_test_kernel_LDADD = $(unit_ldadd)

test_unit_test_layout_CPPFLAGS = $(layer_cppflags)
test_unit_test_layout_LDADD = $(unit_ldadd)
