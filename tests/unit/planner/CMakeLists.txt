millrace_test(planner_test SOURCES planner_test.cc LIBRARIES planner)
