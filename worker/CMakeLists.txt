add_subdirectory(shuffle)
add_subdirectory(engine)
add_subdirectory(task)
add_subdirectory(agent)

add_executable(mr-worker main.cc)
target_link_libraries(mr-worker PRIVATE credentials settings worker)
add_dependencies(mr-worker mr-task)
