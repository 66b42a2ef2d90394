// A whole worker: its slots, its shuffle server and its talk with the master. For mr-worker and for
// the embedded cluster.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/address.h"
#include "common/credentials.h"
#include "common/status.h"
#include "worker/agent/runner.h"

namespace millrace {

// The destructor kills what is running and empties the work folders. Run must have returned.
class Agent {
 public:
  static constexpr int kMaxSlots = 1024;
  static constexpr uint64_t kLeastMemoryLimit = 16 << 20;

  struct Options {
    // As for OpenChannel.
    std::string master;
    Credentials credentials;
    // Empty takes the first of ~/.cache/millrace/worker-N that is free.
    std::vector<std::string> work_dirs;
    // The .so files of the installed jobs.
    std::vector<std::string> plugins;
    // Zero fits them to the machine.
    int slots = 0;
    uint64_t memory_limit = 0;
    // For shipped plugins and side files, in bytes.
    uint64_t cache_size = uint64_t{4} << 30;
    Address shuffle = {"127.0.0.1", 0};
    // The host that others are told to fetch from. Empty takes `shuffle`'s, or this machine's name.
    std::string advertise;
    // Unset means HTTPS unless `shuffle` is on loopback.
    std::optional<bool> shuffle_tls;
    // The variables of our environment that job code may see, beside the harmless ones.
    std::vector<std::string> passed_variables;
    // If set, it makes each slot's runner in place of an mr-task child.
    std::function<std::unique_ptr<Runner>()> make_runner;
  };

  // Does all that needs no master.
  static absl::StatusOr<std::unique_ptr<Agent>> Start(const Options& options);
  virtual ~Agent() = default;

  // Serves the master until drained or stopped, reconnecting whenever it must. An error means that
  // the master will not have this worker.
  virtual absl::Status Run() = 0;

  // Any thread may call these. Drain asks the master for leave, which comes once no job needs this
  // worker; Stop does not ask.
  virtual void Drain() = 0;
  virtual void Stop() = 0;
};

}  // namespace millrace
