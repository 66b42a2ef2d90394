# Programs link only the parts that they use, which keeps mr-task quick to start.

add_library(common STATIC file.cc text.cc)
target_link_libraries(common PUBLIC task_proto absl::cleanup absl::flat_hash_map absl::statusor
                      absl::strings absl::synchronization absl::time fmt::fmt PkgConfig::glog)

add_library(program STATIC address.cc locations.cc program.cc subprocess.cc)
target_link_libraries(program PUBLIC common)
set_source_files_properties(program.cc PROPERTIES
                            COMPILE_DEFINITIONS MILLRACE_VERSION="${PROJECT_VERSION}")

add_library(credentials STATIC credentials.cc crypto.cc)
target_link_libraries(credentials PUBLIC common PRIVATE OpenSSL::Crypto)

add_library(input_format STATIC encoding.cc input_format.cc)
target_link_libraries(input_format PUBLIC common)

add_library(json STATIC json.cc)
target_link_libraries(json PUBLIC common PRIVATE nlohmann_json::nlohmann_json)

add_library(rpc STATIC probe.cc rpc.cc)
target_link_libraries(rpc PUBLIC credentials program gRPC::grpc++ PRIVATE OpenSSL::SSL)

add_subdirectory(http)
add_subdirectory(settings)
add_subdirectory(storage)
