# Talking to a master, and showing what it says.
add_library(client STATIC cluster_settings.cc console.cc job_text.cc master_client.cc outcome.cc
            shipped_file.cc table.cc)
target_link_libraries(client PUBLIC cluster_proto json settings storage
                      PRIVATE diagnosis rpc services_proto)

# Running a job from start to end, on a cluster or on the embedded one.
add_library(run_job STATIC compile.cc debug_runner.cc embedded_cluster.cc interruption.cc
            job_code.cc print_parts.cc run_folder.cc run_job.cc submission.cc)
target_link_libraries(run_job PUBLIC client PRIVATE credentials engine master worker)

add_library(submit_options STATIC submit/options.cc)
target_link_libraries(submit_options PUBLIC run_job)
add_subdirectory(streaming)
add_subdirectory(hadoop)

add_executable(mr-submit submit/catalogue.cc submit/main.cc)
target_link_libraries(mr-submit PRIVATE streaming_client)
add_dependencies(mr-submit mr-task)

add_executable(mr-ctl ctl/commands.cc ctl/fs.cc ctl/main.cc)
target_link_libraries(mr-ctl PRIVATE client files_proto)
