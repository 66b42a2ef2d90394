millrace_plugin(steered_job steered ${PROJECT_BINARY_DIR}/tests/faults/jobs steered_job.cc)
add_library(fuse MODULE fuse.cc)
# A sanitizer calls into it while starting up.
target_compile_options(fuse PRIVATE -fno-sanitize=all)

millrace_pytests()
