millrace_test(storage_test
  SOURCES commit_test.cc http_client_test.cc operations_test.cc paths_test.cc remote_test.cc
  LIBRARIES credentials http_client http_server storage)
