# ./run links these with libFuzzer. Any other build only describes them, for the linter.
function(millrace_fuzzer name)
  add_executable(${name} EXCLUDE_FROM_ALL ${name}.cc)
  target_link_libraries(${name} PRIVATE ${ARGN})
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
endfunction()

millrace_fuzzer(map_output_fuzzer engine)
millrace_fuzzer(rows_fuzzer sdk)
