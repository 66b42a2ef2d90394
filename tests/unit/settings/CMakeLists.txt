millrace_test(settings_test SOURCES settings_test.cc LIBRARIES credentials settings)
