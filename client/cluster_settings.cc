#include "client/cluster_settings.h"

#include <absl/time/clock.h>

#include "worker/agent/agent.h"

namespace millrace {
namespace {

constexpr int kMaxEmbeddedWorkers = 64;

}  // namespace

void MasterSettings::Declare(CommandLine& line) {
  line.Setting("master", "HOST:PORT", &master, "The cluster's master");
  line.Setting("credentials", "FILE", &credentials, "A copy of the master's credentials");
  line.Setting("reconnect-timeout", "TIME", &reconnect_timeout,
               "How long to wait for a master that has gone away");
  line.Setting("default-fs", "URL", &default_fs, "Where bare paths lie, such as hdfs://namenode");
}

absl::StatusOr<MasterClient> MasterSettings::Connect(
    std::function<void(const std::string&)> notice) const {
  absl::StatusOr<Credentials> loaded = ReadCredentials(credentials);
  const bool local_master = master.IsLoopback() && credentials == DefaultCredentialsPath();
  // In `mr-master & mr-submit ...` the master may be writing them just now.
  for (int tries = 0; local_master && absl::IsNotFound(loaded.status()); ++tries) {
    if (tries == 25) {
      return Invalid(
          "there are no credentials in {}; start mr-master, or if it runs with another "
          "--state-dir, name the file `credentials` there with --credentials",
          DefaultStateDir());
    }
    absl::SleepFor(absl::Milliseconds(20));
    loaded = ReadCredentials(credentials);
  }
  RETURN_IF_ERROR(loaded.status());
  return MasterClient::Connect(
      {master.ToString(), *std::move(loaded), reconnect_timeout, std::move(notice)});
}

void ClusterSettings::Declare(CommandLine& line) {
  line.Section("Cluster");
  remote.Declare(line);
  line.Section("Embedded cluster (used when no master is set)");
  line.Setting("local", "", &local, "Use it even though a master is set");
  line.Setting("workers", "N", Target::Number(&workers, 1, kMaxEmbeddedWorkers),
               "How many workers");
  line.Setting("slots", "N", Target::Number(&slots, 1, Agent::kMaxSlots),
               "Tasks at once on each worker (default all cores between them)");
  line.Setting("memory-limit", "SIZE", Target::Size(&memory_limit, Agent::kLeastMemoryLimit),
               "What all tasks may hold together (default 80% of the machine)");
  line.Setting("plugin-dir", "DIR", &plugin_dirs, "A folder of job plugins to run by name");
  line.Setting("pass-env", "NAME", &passed_variables,
               "An environment variable that the job may see");
  line.Option("debug", "", &debug, "Run every task in this process on one thread, for a debugger");
  line.Setting("verbose", "", &verbose, "Show its log");
}

absl::Status ClusterSettings::Check(const CommandLine& line) const {
  for (const char* name : {"workers", "slots", "memory-limit", "plugin-dir", "pass-env"}) {
    if (embedded() || !line.Given(name)) continue;
    return Invalid("--{} is for the embedded cluster, but the master is set to {}; add --local",
                   name, remote.master.ToString());
  }
  return absl::OkStatus();
}

}  // namespace millrace
