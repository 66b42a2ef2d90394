millrace_test(http_server_test SOURCES server_test.cc LIBRARIES http_server CURL::libcurl)
