add_library(storage STATIC
  concurrently.cc environment.cc folder_storage.cc glob.cc lease.cc local.cc local_file.cc
  operations.cc output.cc path.cc remote.cc remote_reader.cc storage.cc version.cc
  hdfs/answers.cc hdfs/configuration.cc hdfs/hdfs.cc hdfs/name_nodes.cc hdfs/webhdfs.cc
  hdfs/writer.cc
  s3/bucket.cc s3/objects.cc s3/s3.cc s3/settings.cc s3/upload.cc)
target_link_libraries(storage PUBLIC common
                      PRIVATE http_client nlohmann_json::nlohmann_json pugixml::pugixml)
