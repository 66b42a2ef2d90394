add_library(sdk INTERFACE)
target_include_directories(sdk INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/include)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/include/mr ${PROJECT_BINARY_DIR}/include/mr SYMBOLIC)

# millrace_plugin_code(TARGET) compiles a plugin, or a library that goes into one.
function(millrace_plugin_code target)
  # GCC's unique symbols would keep a plugin loaded, and so its globals stale, after an attempt.
  target_compile_options(${target} PRIVATE ${MILLRACE_HOT_OPTIONS}
                         $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden
                        POSITION_INDEPENDENT_CODE ON)
endfunction()

# millrace_plugin(TARGET FILE_STEM FOLDER SOURCE...) builds FOLDER/FILE_STEM.so.
function(millrace_plugin target stem folder)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE sdk)
  millrace_plugin_code(${target})
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME ${stem}
                        LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

# Each .cc file here is a bundled job: max_temperature.cc becomes max-temperature.so.
add_custom_target(jobs)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source ${sources})
  cmake_path(GET source STEM stem)
  string(REPLACE "_" "-" name ${stem})
  millrace_plugin(job_${stem} ${name} ${PROJECT_BINARY_DIR}/lib/millrace/jobs ${source})
  add_dependencies(jobs job_${stem})
endforeach()

add_subdirectory(streaming)
