add_library(task_wire STATIC wire.cc)
target_link_libraries(task_wire PUBLIC child_proto common)

add_executable(mr-task death.cc descendants.cc main.cc)
target_link_libraries(mr-task PRIVATE engine program storage task_wire)
