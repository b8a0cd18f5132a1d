build_tests += test/model/channel.test
EXTRA_DIST += test/model/channel.pml
