find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# millrace_test(NAME SOURCES file... LIBRARIES target... [NEEDS target...])
# NEEDS lists the programs and plugins that it runs; it finds them under MILLRACE_BUILD_DIR.
function(millrace_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES;NEEDS")
  add_executable(${name} ${ARG_SOURCES})
  target_compile_options(${name} PRIVATE -O0)
  target_compile_definitions(${name} PRIVATE MILLRACE_BUILD_DIR="${PROJECT_BINARY_DIR}")
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(ARG_NEEDS)
    add_dependencies(${name} ${ARG_NEEDS})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()

# Makes each test_*.py of the calling folder a test, run by pytest.
function(millrace_pytests)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  file(GLOB files CONFIGURE_DEPENDS test_*.py)
  foreach(file ${files})
    cmake_path(GET file STEM name)
    add_test(NAME ${folder}.${name} COMMAND /usr/bin/python3 -B -m pytest ${file})
    set_tests_properties(${folder}.${name} PROPERTIES TIMEOUT 900
                         ENVIRONMENT MILLRACE_BUILD_DIR=${PROJECT_BINARY_DIR})
  endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite ${suites})
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
