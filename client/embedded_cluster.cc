#include "client/embedded_cluster.h"

#include <future>

#include "client/debug_runner.h"
#include "worker/agent/resources.h"

namespace millrace {
namespace {

constexpr absl::Duration kJoinTimeout = absl::Minutes(1);
// These workers cannot die alone, but Ctrl-Z or a debugger can keep them silent for any time.
constexpr absl::Duration kWorkerTimeout = absl::Hours(24 * 365);

std::string MasterSocket(const RunFolder& folder) {
  return fmt::format("unix:{}/socket", folder.short_path());
}

Agent::Options WorkerOptions(const EmbeddedCluster::Options& options, const RunFolder& folder,
                             int number) {
  const uint64_t memory_limit =
      options.memory_limit > 0 ? options.memory_limit : Resources::Measure().DefaultMemoryLimit();
  return {
      .master = MasterSocket(folder),
      .work_dirs = {fmt::format("{}/worker-{}", folder.path(), number)},
      .plugins = options.plugins,
      .slots = options.slots,
      .memory_limit = memory_limit / options.workers,
      .passed_variables = options.passed_variables,
      .make_runner = options.debug ? MakeDebugRunner : nullptr,
  };
}

}  // namespace

absl::StatusOr<std::unique_ptr<EmbeddedCluster>> EmbeddedCluster::Start(const Options& options,
                                                                        const RunFolder& folder) {
  std::vector<std::future<absl::StatusOr<std::unique_ptr<Agent>>>> starting;
  for (int number = 1; number <= options.workers; ++number) {
    starting.push_back(
        std::async(std::launch::async, Agent::Start, WorkerOptions(options, folder, number)));
  }
  std::unique_ptr<EmbeddedCluster> cluster(new EmbeddedCluster);
  ASSIGN_OR_RETURN(cluster->master_, Master::Start({
                                         .state_dir = folder.path(),
                                         .listen = MasterSocket(folder),
                                         .http = "127.0.0.1:0",
                                         .durable = false,
                                         .worker_timeout = kWorkerTimeout,
                                     }));
  for (auto& started : starting) {
    ASSIGN_OR_RETURN(std::unique_ptr<Agent> worker, started.get());
    cluster->threads_.emplace_back([&worker = *worker] { worker.Run().IgnoreError(); });
    cluster->workers_.push_back(std::move(worker));
  }
  if (!cluster->master_->AwaitWorkers(options.workers, kJoinTimeout)) {
    return Unavailable("the embedded cluster's workers did not start; --verbose shows why");
  }
  return cluster;
}

EmbeddedCluster::~EmbeddedCluster() {
  for (const auto& worker : workers_) worker->Stop();
}

}  // namespace millrace
