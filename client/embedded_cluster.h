// A master and its workers inside this process, for the length of one job.
#pragma once

#include <memory>
#include <string>
#include <thread>
#include <vector>

#include "client/run_folder.h"
#include "master/master.h"
#include "worker/agent/agent.h"

namespace millrace {

// The destructor stops it.
class EmbeddedCluster {
 public:
  struct Options {
    int workers = 1;
    int slots = 1;              // On each worker.
    uint64_t memory_limit = 0;  // For all workers together; zero fits it to the machine.
    bool debug = false;         // Job code runs in this process. Only for one slot in all.
    std::vector<std::string> plugins;
    std::vector<std::string> passed_variables;
  };

  // Returns once every worker has joined. The folder must outlive the cluster.
  static absl::StatusOr<std::unique_ptr<EmbeddedCluster>> Start(const Options& options,
                                                                const RunFolder& folder);
  ~EmbeddedCluster();

  // The master's, as for OpenChannel. It needs no credentials.
  std::string address() const { return master_->address(); }

 private:
  EmbeddedCluster() = default;

  std::unique_ptr<Master> master_;
  std::vector<std::unique_ptr<Agent>> workers_;
  std::vector<std::jthread> threads_;
};

}  // namespace millrace
