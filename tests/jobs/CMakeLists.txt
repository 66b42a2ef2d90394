foreach(suite compile_errors same_bytes)
  add_test(NAME Jobs.${suite} COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(Jobs.${suite} PROPERTIES TIMEOUT 300
    ENVIRONMENT "MILLRACE_BUILD_DIR=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
