# Programs link only the parts that they use, which keeps mr-task quick to start.

add_library(common STATIC file.cc)
target_link_libraries(common PUBLIC task_proto absl::cleanup absl::flat_hash_map absl::statusor
                      absl::strings absl::synchronization absl::time fmt::fmt PkgConfig::glog)

add_subdirectory(http)
add_subdirectory(storage)
