add_library(storage STATIC environment.cc folder_storage.cc local.cc local_file.cc output.cc path.cc storage.cc
            version.cc)
target_link_libraries(storage PUBLIC common)
