add_executable(mr-hadoop bare_paths.cc fs.cc fs_change.cc fs_read.cc jar.cc main.cc)
target_link_libraries(mr-hadoop PRIVATE engine streaming_client)
add_dependencies(mr-hadoop job_streaming mr-task)

# A folder to serve as HADOOP_HOME. Scripts and mrjob look for the jar, but only pass its name on.
set(home ${PROJECT_BINARY_DIR}/lib/millrace/hadoop)
file(MAKE_DIRECTORY ${home}/bin ${home}/share/hadoop/tools/lib)
file(CREATE_LINK ../../../../bin/mr-hadoop ${home}/bin/hadoop SYMBOLIC)
file(TOUCH ${home}/share/hadoop/tools/lib/hadoop-streaming.jar)
