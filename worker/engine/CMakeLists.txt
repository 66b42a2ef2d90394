set(hot hash.cc input/record_reader.cc input/scan.cc merge.cc partitioner.cc pattern.cc run.cc sort.cc)
set_source_files_properties(${hot} PROPERTIES COMPILE_OPTIONS "${MILLRACE_HOT_OPTIONS}")

add_library(engine STATIC ${hot} execution.cc compress.cc engine.cc input/decode.cc
            input/split_reader.cc map_output.cc memory.cc outputs.cc plugin.cc reduce_input.cc
            sampler.cc services.cc spool.cc)
target_link_libraries(engine PUBLIC input_format shuffle_fetch storage PkgConfig::hwy-contrib
                      PkgConfig::hwy PRIVATE BZip2::BZip2 PkgConfig::isal PkgConfig::re2
                      PkgConfig::zstd ${CMAKE_DL_LIBS})
