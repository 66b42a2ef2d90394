// Which cluster a client uses.
#pragma once

#include <absl/time/time.h>

#include <functional>
#include <string>
#include <vector>

#include "client/master_client.h"
#include "common/address.h"
#include "common/locations.h"
#include "common/settings/command_line.h"

namespace millrace {

// How to reach a cluster that is running.
struct MasterSettings {
  // Adds --master, --credentials, --reconnect-timeout and --default-fs.
  void Declare(CommandLine& line);

  absl::StatusOr<MasterClient> Connect(std::function<void(const std::string&)> notice) const;

  Address master = {"", kDefaultMasterPort};  // No host means that none is set.
  std::string credentials = DefaultCredentialsPath();
  absl::Duration reconnect_timeout = absl::Minutes(1);
  std::string default_fs;
};

// Where to run a job: on that cluster, or on an embedded one.
struct ClusterSettings {
  // Adds `remote`'s options, and one for each field below.
  void Declare(CommandLine& line);
  // After parsing: refuses options that contradict each other.
  absl::Status Check(const CommandLine& line) const;

  bool embedded() const { return local || debug || remote.master.host.empty(); }

  MasterSettings remote;
  bool local = false;
  bool debug = false;
  int workers = 1;
  int slots = 0;              // On each worker; zero shares out the cores.
  uint64_t memory_limit = 0;  // Zero fits it to the machine.
  std::vector<std::string> plugin_dirs;
  std::vector<std::string> passed_variables;
  bool verbose = false;
};

}  // namespace millrace
