millrace_test(web_test SOURCES diagnosis_test.cc text_test.cc LIBRARIES diagnosis json)
