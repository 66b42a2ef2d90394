millrace_test(agent_test SOURCES agent_test.cc LIBRARIES credentials worker)
