add_library(planner STATIC input.cc planner.cc splits.cc)
target_link_libraries(planner PUBLIC common PRIVATE input_format storage)
