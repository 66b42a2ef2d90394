add_subdirectory(journal)
add_subdirectory(planner)
add_subdirectory(report)
add_subdirectory(scheduler)
add_subdirectory(web)

add_library(master STATIC blob_store.cc chores.cc front_desk.cc job_spec.cc live_view.cc loop.cc
            master.cc rpc.cc)
target_link_libraries(master PUBLIC common journal report
                      PRIVATE input_format planner program rpc services_proto status_page storage)

add_executable(mr-master main.cc)
target_link_libraries(mr-master PRIVATE master program settings)
