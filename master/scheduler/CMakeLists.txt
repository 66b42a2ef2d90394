add_library(scheduler STATIC backups.cc job.cc map_outputs.cc placement.cc results.cc roster.cc
            run.cc run_chores.cc scheduler.cc scheduler_workers.cc)
target_link_libraries(scheduler PUBLIC journal_proto absl::btree absl::flat_hash_map absl::flat_hash_set
                      absl::inlined_vector absl::statusor absl::strings fmt::fmt)
