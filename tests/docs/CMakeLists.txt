foreach(page input jobs writing-jobs)
  add_test(NAME Examples.${page}
           COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py
                   ${PROJECT_SOURCE_DIR}/docs/${page}.md ${PROJECT_BINARY_DIR}/bin)
  set_tests_properties(Examples.${page} PROPERTIES TIMEOUT 300)
endforeach()
