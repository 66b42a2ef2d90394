millrace_plugin(steered_job steered ${PROJECT_BINARY_DIR}/tests/faults/jobs steered_job.cc)
add_library(fuse MODULE fuse.cc)

millrace_pytests()
