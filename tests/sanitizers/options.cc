// The sanitizers' settings. They are compiled in because a task does not inherit its worker's
// environment. Reports go to files, since a task that dies of one would only be tried again.
// Signals and failed allocations are left to the program, whose handling of them is under test.
#define SHARED_OPTIONS                                                        \
  "log_path=" MILLRACE_BUILD_DIR                                              \
  "/reports/report:log_exe_name=1:allocator_may_return_null=1:handle_segv=0:" \
  "handle_sigbus=0:handle_sigfpe=0:use_sigaltstack=0"

extern "C" {

// One test preloads a library of its own.
const char* __asan_default_options() { return SHARED_OPTIONS ":verify_asan_link_order=0"; }
const char* __ubsan_default_options() { return SHARED_OPTIONS ":print_stacktrace=1"; }
// The system's libraries are not instrumented, so their own locking cannot be seen. That also goes
// for the buffers in which gRPC hands messages from one thread to another.
const char* __tsan_default_options() { return SHARED_OPTIONS ":ignore_noninstrumented_modules=1"; }
const char* __tsan_default_suppressions() {
  return "race:grpc::GenericDeserialize\n"
         "race:grpc::GenericSerialize\n";
}

}  // extern "C"
