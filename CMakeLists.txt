cmake_minimum_required(VERSION 3.25)
project(Millrace VERSION 0.1.0 LANGUAGES C CXX)

option(MILLRACE_TESTS "Build the tests" ON)
option(MILLRACE_WERROR "Treat compiler warnings as errors" OFF)
set(MILLRACE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(cmake/Compiler.cmake)
include(cmake/Libraries.cmake)
include(cmake/Sanitizers.cmake)

add_subdirectory(proto)
add_subdirectory(common)
add_subdirectory(jobs)
add_subdirectory(master)
add_subdirectory(worker)
add_subdirectory(client)
add_subdirectory(deploy)

if(MILLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
