# How everything is compiled, and where it lands.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build folder has the shape of an installation, so programs find their files the same way in
# both: bin/, lib/millrace/jobs/ and include/mr/.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

# The control plane waits on sockets, so it is compiled for a quick build. Targets on the data path
# add MILLRACE_HOT_OPTIONS.
add_compile_options(-O1 -Wall -Wextra -Wno-missing-field-initializers)
set(MILLRACE_HOT_OPTIONS -O3)
add_link_options(LINKER:--as-needed)

if(MILLRACE_WERROR)
  add_compile_options(-Werror)
endif()
if(MILLRACE_SANITIZE)
  # Instrumented code is very slow to optimise.
  set(MILLRACE_HOT_OPTIONS -Og)
  add_compile_options(-O0 -g1 -fsanitize=${MILLRACE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${MILLRACE_SANITIZE})
endif()

find_program(CCACHE ccache)
if(CCACHE)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

include_directories(${PROJECT_SOURCE_DIR})
