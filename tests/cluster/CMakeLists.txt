millrace_plugin(unruly_job unruly ${PROJECT_BINARY_DIR}/tests/cluster/jobs unruly_job.cc)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME cluster.${name} COMMAND /usr/bin/python3 -B -m pytest -p no:cacheprovider ${suite})
  set_tests_properties(cluster.${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT MILLRACE_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()
