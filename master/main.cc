// mr-master: plans jobs, hands their tasks to workers, and commits their output.
#include <glog/logging.h>

#include <cstdlib>
#include <iostream>

#include "common/locations.h"
#include "common/program.h"
#include "common/settings/command_line.h"
#include "master/master.h"

namespace millrace {
namespace {

constexpr char kExamples[] =
    "  mr-master                                  For this machine alone.\n"
    "  mr-master --listen 0.0.0.0:7070            For workers on other machines too; copy the\n"
    "                                             credentials file to each.\n"
    "  mr-master --state-dir /var/lib/millrace --http 127.0.0.1:9090\n";

struct Settings {
  Master::Options master = {.state_dir = DefaultStateDir()};
  bool initialize = false;
  bool verbose = false;
};

Settings ReadSettings(int argc, char** argv) {
  Settings settings;
  Master::Options& master = settings.master;
  Address listen = {"127.0.0.1", kDefaultMasterPort};
  Address http = {"127.0.0.1", 8080};
  CommandLine line("mr-master", "Runs a Millrace cluster's jobs on its workers.", kExamples);
  line.Setting("state-dir", "DIR", &master.state_dir,
               "Where the journal and shipped files are kept");
  line.Setting("listen", "HOST:PORT", &listen, "Where workers and clients connect");
  line.Setting("http", "HOST:PORT", &http, "Where the status page is served");
  line.Setting("public-url", "URL", &master.public_url,
               "How browsers reach the status page, if not by --http");
  line.Setting("credentials", "FILE", &master.credentials,
               "The cluster's secret, made if it is missing; by default in --state-dir");
  line.Setting("worker-timeout", "TIME", &master.worker_timeout,
               "How long a worker may be silent before its work is redone");
  line.Setting("history", "N", Target::Number(&master.history, 1), "Finished jobs to remember");
  line.Setting("verbose", "", &settings.verbose, "Log more, such as refused connections");
  line.Option("init", "", &settings.initialize,
              "Only make the credentials if they are missing, and print their path");
  line.ParseOrExit(argc, argv);
  master.listen = listen.ToString();
  master.http = http.ToString();
  return settings;
}

absl::Status Run(const Settings& settings) {
  if (settings.initialize) {
    ASSIGN_OR_RETURN(const std::string path, Master::Initialize(settings.master));
    std::cout << path << '\n';
    return absl::OkStatus();
  }
  if (settings.master.worker_timeout < absl::Seconds(2)) {
    return Invalid("--worker-timeout is at least 2s, as workers report twice a second");
  }
  const StopSignals signals;
  StartProgram(settings.verbose ? LogLevel::kVerbose : LogLevel::kNormal);
  ASSIGN_OR_RETURN(const auto master, Master::Start(settings.master));
  LOG(INFO) << "listening on " << master->address() << ", with its state in "
            << settings.master.state_dir;
  LOG(INFO) << "the status page is at " << master->page_url();
  signals.Wait();
  LOG(INFO) << "stopping; unfinished jobs will go on at the next start";
  return absl::OkStatus();
}

}  // namespace
}  // namespace millrace

int main(int argc, char** argv) {
  const absl::Status status = millrace::Run(millrace::ReadSettings(argc, argv));
  if (!status.ok()) millrace::PrintError(status);
  return status.ok() ? EXIT_SUCCESS : EXIT_FAILURE;
}
