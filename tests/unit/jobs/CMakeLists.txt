millrace_test(jobs_test
  SOURCES bundled_test.cc table_test.cc table_property_test.cc values_test.cc
  LIBRARIES sdk PkgConfig::re2 ${CMAKE_DL_LIBS}
  NEEDS jobs)
