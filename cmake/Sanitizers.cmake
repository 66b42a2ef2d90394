# Links tests/sanitizers into every program of a sanitized build. `./dev sanitize` uses it.

set(folder ${PROJECT_SOURCE_DIR}/tests/sanitizers)
add_library(sanitizer_objects OBJECT EXCLUDE_FROM_ALL ${folder}/absl_mutex.cc ${folder}/options.cc)
target_compile_definitions(sanitizer_objects PRIVATE MILLRACE_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(sanitizer_objects PRIVATE -fno-sanitize=all)
if(MILLRACE_SANITIZE STREQUAL "thread")
  target_compile_definitions(sanitizer_objects PRIVATE MILLRACE_THREAD_SANITIZER)
endif()

if(MILLRACE_SANITIZE)
  add_library(sanitizer_setup INTERFACE)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  target_sources(sanitizer_setup INTERFACE $<${is_program}:$<TARGET_OBJECTS:sanitizer_objects>>)
  target_link_options(sanitizer_setup INTERFACE $<${is_program}:-rdynamic>)
  link_libraries(sanitizer_setup)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reports)
endif()
