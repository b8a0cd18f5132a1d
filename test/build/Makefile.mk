build_tests = test/build/get-mpich.test
build_tests += test/build/install.test
build_tests += test/build/options.test
build_tests += test/build/patch.test
build_tests += test/build/runner.test

EXTRA_DIST += test/build/tap.sh
