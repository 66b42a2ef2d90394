add_library(worker STATIC agent.cc blob_cache.cc child.cc child_runner.cc master_link.cc memory_pool.cc
            plugins.cc resources.cc session.cc slots.cc work_folders.cc workload.cc)
target_link_libraries(worker PUBLIC cluster_proto program
                      PRIVATE rpc services_proto shuffle_server storage task_wire)
