millrace_plugin(unruly_job unruly ${PROJECT_BINARY_DIR}/tests/cluster/jobs unruly_job.cc)

millrace_pytests()
