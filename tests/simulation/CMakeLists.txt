add_library(simulation STATIC referee.cc simulated_master.cc simulated_worker.cc simulation.cc)
target_link_libraries(simulation PUBLIC scheduler)

millrace_test(simulation_test SOURCES simulation_test.cc LIBRARIES simulation)

add_executable(scale EXCLUDE_FROM_ALL scale.cc)
target_link_libraries(scale PRIVATE journal report)
