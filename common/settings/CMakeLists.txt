add_library(settings STATIC command_line.cc config_file.cc target.cc)
target_link_libraries(settings PUBLIC program PRIVATE CLI11::CLI11 PkgConfig::toml)
# CLI11 takes twice as long to compile when optimised, and runs once.
set_source_files_properties(command_line.cc PROPERTIES COMPILE_OPTIONS -O0)
