find_package(ZLIB REQUIRED)

foreach(job collect concatenate lengths moody rank sorted_values)
  millrace_plugin(engine_job_${job} ${job} ${PROJECT_BINARY_DIR}/tests/engine-jobs jobs/${job}.cc)
  list(APPEND test_jobs engine_job_${job})
endforeach()

millrace_test(engine_test
  SOURCES engine_test.cc input_test.cc job_run.cc model_test.cc pattern_test.cc
  LIBRARIES credentials engine shuffle_server BZip2::BZip2 PkgConfig::re2 PkgConfig::zstd ZLIB::ZLIB
  NEEDS ${test_jobs} job_dedup job_sort job_terasort job_wordcount)
millrace_test(codec_test SOURCES codec_test.cc LIBRARIES sdk)
