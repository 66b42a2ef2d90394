add_library(storage STATIC concurrently.cc environment.cc folder_storage.cc glob.cc local.cc local_file.cc output.cc path.cc storage.cc
            version.cc)
target_link_libraries(storage PUBLIC common)
