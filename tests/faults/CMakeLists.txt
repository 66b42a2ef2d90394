millrace_plugin(steered_job steered ${PROJECT_BINARY_DIR}/tests/faults/jobs steered_job.cc)
add_library(fuse MODULE fuse.cc)

file(GLOB suites CONFIGURE_DEPENDS test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME faults.${name} COMMAND /usr/bin/python3 -B -m pytest -p no:cacheprovider ${suite})
  set_tests_properties(faults.${name} PROPERTIES TIMEOUT 900
                       ENVIRONMENT MILLRACE_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()
