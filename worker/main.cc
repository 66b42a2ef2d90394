// mr-worker: runs a master's tasks, and serves their output to other workers.

#include <glog/logging.h>

#include <algorithm>
#include <thread>

#include "common/locations.h"
#include "common/program.h"
#include "common/settings/command_line.h"
#include "worker/agent/agent.h"
#include "worker/agent/plugins.h"

namespace millrace {
namespace {

constexpr char kExamples[] = R"(  mr-worker                      Join the master on this machine
  mr-worker --slots 4 --work-dir /disk1/mr --work-dir /disk2/mr
  mr-worker --master head:7070 --credentials ./credentials --shuffle 0.0.0.0:7071

Any option may also be set as MR_WORK_DIR=... in the environment, or as work-dir = "..." in the
config file. SIGTERM or Ctrl-C drains the worker; a second one stops it at once.)";

struct Settings {
  Agent::Options worker;
  Address master = {"127.0.0.1", kDefaultMasterPort};
  std::string credentials = DefaultCredentialsPath();
  std::optional<Address> shuffle;
  std::vector<std::string> plugin_dirs;
  bool verbose = false;
};

Settings ReadSettings(int argc, char** argv) {
  Settings settings;
  Agent::Options& worker = settings.worker;
  const auto store_shuffle = [&](const std::string& text) {
    return Target(&settings.shuffle.emplace(worker.shuffle)).store(text);
  };
  CommandLine line("mr-worker", "Runs the tasks of a Millrace cluster.", kExamples);
  line.Setting("master", "HOST:PORT", &settings.master, "The master to join");
  line.Setting("credentials", "FILE", &settings.credentials, "A copy of the master's credentials");
  line.Setting("work-dir", "DIR", &worker.work_dirs,
               "For map output; repeat it for each disk (default ~/.cache/millrace/worker-N)");
  line.Setting("slots", "N", Target::Number(&worker.slots, 1, Agent::kMaxSlots),
               "Tasks to run at once (default one a core, as memory allows)");
  line.Setting("memory-limit", "SIZE", Target::Size(&worker.memory_limit, Agent::kLeastMemoryLimit),
               "What all tasks may hold together (default 80% of the machine or container)");
  line.Setting("shuffle", "HOST:PORT", Target(store_shuffle),
               "Where to serve map output (default a free port on 127.0.0.1)");
  line.Setting("advertise", "HOST", &worker.advertise,
               "The name by which other workers reach this one");
  line.Setting("shuffle-tls", "on|off", &worker.shuffle_tls,
               "Serve map output over HTTPS (default on, except on loopback)");
  line.Setting("plugin-dir", "DIR", &settings.plugin_dirs,
               "A folder of job plugins to install beside the bundled ones");
  line.Setting("cache-size", "SIZE", Target::Size(&worker.cache_size),
               "Disk space for shipped plugins and side files");
  line.Setting("pass-env", "NAME", &worker.passed_variables,
               "An environment variable that job code may see");
  line.Setting("verbose", "", &settings.verbose, "Log more");
  line.ParseOrExit(argc, argv);
  return settings;
}

// Nothing listens beyond loopback unasked, but a worker that others cannot reach is of no use.
absl::StatusOr<Address> ChooseShuffleAddress(const Settings& settings) {
  const std::string& advertise = settings.worker.advertise;
  // An IPv6 address has at least two colons.
  if (std::ranges::count(advertise, ':') == 1 || advertise.find_first_of("/[ ") != advertise.npos) {
    return Invalid("--advertise takes a bare host, not {}; the port is --shuffle's", advertise);
  }
  if (settings.shuffle) return *settings.shuffle;
  if (!advertise.empty() && !Address{advertise}.IsLoopback()) return Address{"0.0.0.0", 0};
  if (!advertise.empty() || settings.master.IsLoopback()) return settings.worker.shuffle;
  return Invalid(
      "the master is at {}, so workers on other hosts may need this one's map output; add "
      "--shuffle 0.0.0.0:7071 to let them in, or --shuffle 127.0.0.1 if there are none",
      settings.master.ToString());
}

// A worker may well be started before the master has written them.
absl::StatusOr<Credentials> AwaitCredentials(const std::string& path, const StopSignals& signals) {
  while (true) {
    absl::StatusOr<Credentials> credentials = ReadCredentials(path);
    if (!absl::IsNotFound(credentials.status())) return credentials;
    LOG_FIRST_N(WARNING, 1) << "waiting for credentials: " << Message(credentials.status());
    if (signals.Wait(absl::Milliseconds(100)) != 0) return credentials;
  }
}

absl::Status Serve(Settings settings) {
  const StopSignals signals;
  Agent::Options& options = settings.worker;
  options.master = settings.master.ToString();
  ASSIGN_OR_RETURN(options.shuffle, ChooseShuffleAddress(settings));
  settings.plugin_dirs.push_back(DefaultPluginDir());
  ASSIGN_OR_RETURN(options.plugins, ListPluginFiles(settings.plugin_dirs));
  ASSIGN_OR_RETURN(options.credentials, AwaitCredentials(settings.credentials, signals));
  ASSIGN_OR_RETURN(const std::unique_ptr<Agent> worker, Agent::Start(options));

  const std::jthread stopper([&] {
    if (signals.Wait() == 0) return;
    LOG(INFO) << "draining; signal again to stop at once";
    worker->Drain();
    if (signals.Wait() != 0) worker->Stop();
  });
  absl::Status status = worker->Run();
  signals.Cancel();
  return status;
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  using millrace::LogLevel;
  millrace::Settings settings = millrace::ReadSettings(argc, argv);
  millrace::StartProgram(settings.verbose ? LogLevel::kVerbose : LogLevel::kNormal);
  const absl::Status status = millrace::Serve(std::move(settings));
  if (!status.ok()) millrace::PrintError(status);
  return status.ok() ? 0 : 1;
}
