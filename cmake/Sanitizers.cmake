# Links tests/sanitizers into every program of a sanitized build. `./dev sanitize` uses it.

set(folder ${PROJECT_SOURCE_DIR}/tests/sanitizers)
add_library(sanitizer_objects OBJECT EXCLUDE_FROM_ALL ${folder}/absl_mutex.cc ${folder}/options.cc)
target_compile_definitions(sanitizer_objects PRIVATE MILLRACE_BUILD_DIR="${PROJECT_BINARY_DIR}")
target_compile_options(sanitizer_objects PRIVATE -fno-sanitize=all)
if(MILLRACE_SANITIZE STREQUAL "thread")
  target_compile_definitions(sanitizer_objects PRIVATE MILLRACE_THREAD_SANITIZER)
  # Protobuf's headers would give maps another layout than the system's library has.
  add_compile_options(-U__SANITIZE_THREAD__ -D_GLIBCXX_TSAN=1 -DMR_EXACT_LOADS)
endif()

if(MILLRACE_SANITIZE)
  add_library(sanitizer_setup INTERFACE)
  set(is_program $<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>)
  target_sources(sanitizer_setup INTERFACE $<${is_program}:$<TARGET_OBJECTS:sanitizer_objects>>)
  target_link_options(sanitizer_setup INTERFACE $<${is_program}:-rdynamic>)
  target_link_libraries(sanitizer_setup INTERFACE $<${is_program}:absl::synchronization>)
  link_libraries(sanitizer_setup)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/reports)
endif()
