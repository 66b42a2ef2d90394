add_executable(mr-generate generate.cc)
target_compile_options(mr-generate PRIVATE -O2)
target_link_libraries(mr-generate PRIVATE fmt::fmt)
