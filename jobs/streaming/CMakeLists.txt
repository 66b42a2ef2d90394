# The client reads the settings too, to refuse a job before any task runs.
add_library(streaming_settings STATIC key_fields.cc settings.cc)
target_link_libraries(streaming_settings PUBLIC sdk)
millrace_plugin_code(streaming_settings)

millrace_plugin(job_streaming streaming ${PROJECT_BINARY_DIR}/lib/millrace/jobs
  aggregate.cc command.cc environment.cc process.cc streaming.cc task_folder.cc)
target_link_libraries(job_streaming PRIVATE streaming_settings)
add_dependencies(jobs job_streaming)
