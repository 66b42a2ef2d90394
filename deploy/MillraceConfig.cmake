# What find_package(Millrace) gives:
#
#   Millrace::sdk                      The headers, for a job's tests.
#   millrace_add_job(NAME SOURCE...)   Builds NAME.so, for mr-submit or a worker's --plugin-dir.

include(${CMAKE_CURRENT_LIST_DIR}/MillraceTargets.cmake)

function(millrace_add_job name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE Millrace::sdk)
  # The record loop is compiled into the job, so it is optimised even if no build type is chosen.
  # GCC's unique symbols would keep a plugin loaded, and so its globals stale, after an attempt.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O3>
                         $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(${name} PROPERTIES PREFIX "" CXX_VISIBILITY_PRESET hidden)
endfunction()
