millrace_test(scheduler_test SOURCES report_test.cc scheduler_test.cc story.cc LIBRARIES report)
millrace_test(master_test SOURCES master_test.cc state_test.cc LIBRARIES master rpc services_proto)
