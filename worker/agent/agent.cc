#include "worker/agent/agent.h"

#include <glog/logging.h>

#include "common/crypto.h"
#include "common/locations.h"
#include "common/program.h"
#include "common/text.h"
#include "worker/agent/child_runner.h"
#include "worker/agent/resources.h"
#include "worker/agent/session.h"

namespace millrace {
namespace {

using Runners = std::vector<std::unique_ptr<Runner>>;

absl::StatusOr<std::unique_ptr<WorkFolders>> OpenWorkFolders(const std::vector<std::string>& dirs) {
  if (!dirs.empty()) return WorkFolders::Open(dirs);
  for (int number = 1;; ++number) {
    auto folders = WorkFolders::Open({fmt::format("{}/worker-{}", CacheDir(), number)});
    if (!absl::IsAlreadyExists(folders.status())) return folders;
  }
}

Runners MakeRunners(const Agent::Options& options, const Resources& resources) {
  const auto memory = std::make_shared<MemoryPool>(
      options.memory_limit > 0 ? options.memory_limit : resources.DefaultMemoryLimit());
  Runners runners(options.slots > 0 ? options.slots : resources.DefaultSlots());
  for (auto& runner : runners) {
    runner = options.make_runner ? options.make_runner()
                                 : MakeChildRunner(memory, options.passed_variables);
  }
  return runners;
}

bool UsesTls(const Agent::Options& options) {
  return options.shuffle_tls.value_or(!options.shuffle.IsLoopback());
}

absl::StatusOr<std::unique_ptr<ShuffleServer>> StartShuffle(const Agent::Options& options,
                                                            const WorkFolders& folders) {
  auto server = ShuffleServer::Start({
      .host = options.shuffle.host,
      .port = options.shuffle.port,
      .work_dirs = folders.job_roots(),
      .certificate = UsesTls(options) ? options.credentials.certificate : "",
      .private_key = UsesTls(options) ? options.credentials.private_key : "",
  });
  if (server.ok()) return server;
  return Unavailable("{}; choose another --shuffle address", Message(server.status()));
}

pb::WorkerInfo Introduce(const Agent::Options& options, int shuffle_port, const Plugins& plugins) {
  Address shuffle = {options.advertise, shuffle_port};
  if (shuffle.host.empty()) {
    shuffle.host = options.shuffle.IsWildcard() ? HostName() : options.shuffle.host;
  }
  pb::WorkerInfo info;
  info.set_boot_id(RandomToken());
  info.set_name(shuffle.ToString());
  info.set_host(HostName());
  info.set_shuffle_url((UsesTls(options) ? "https://" : "http://") + shuffle.ToString());
  info.set_version(std::string(Version()));
  for (const auto& [name, plugin] : plugins) *info.add_jobs() = plugin.job;
  return info;
}

pb::Task::Local Surroundings(const Agent::Options& options, const pb::WorkerInfo& info,
                             const WorkFolders& folders) {
  pb::Task::Local local;
  for (const std::string& root : folders.job_roots()) local.add_work_dirs(root);
  local.set_shuffle_url(info.shuffle_url());
  local.set_certificate(options.credentials.certificate);
  return local;
}

class WholeAgent final : public Agent {
 public:
  WholeAgent(const Options& options, const pb::WorkerInfo& info, Plugins plugins, Runners runners,
             std::unique_ptr<WorkFolders> folders, std::unique_ptr<ShuffleServer> shuffle,
             std::unique_ptr<MasterLink> link)
      : folders_(std::move(folders)),
        shuffle_(std::move(shuffle)),
        link_(std::move(link)),
        blobs_(folders_->blob_folder(), options.cache_size),
        workload_(Surroundings(options, info, *folders_), std::move(plugins), *folders_, *shuffle_),
        session_(info, *link_, workload_, *folders_),
        slots_(std::move(runners), blobs_, *link_,
               [this](pb::AttemptEnded ended) { session_.Report(std::move(ended)); }) {}

  ~WholeAgent() override { workload_.KillAll(); }

  absl::Status Run() override { return session_.Run(slots_); }
  void Drain() override { session_.Drain(); }
  void Stop() override { session_.Stop(); }

 private:
  // Each stands on those above it.
  const std::unique_ptr<WorkFolders> folders_;
  const std::unique_ptr<ShuffleServer> shuffle_;
  const std::unique_ptr<MasterLink> link_;
  BlobCache blobs_;
  Workload workload_;
  Session session_;
  Slots slots_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Agent>> Agent::Start(const Options& options) {
  // The children come first, so that they load while the rest is set up.
  const Resources resources = Resources::Measure();
  Runners runners = MakeRunners(options, resources);
  ASSIGN_OR_RETURN(auto folders, OpenWorkFolders(options.work_dirs));
  ASSIGN_OR_RETURN(auto shuffle, StartShuffle(options, *folders));
  auto link = MasterLink::Open(options.master, options.credentials);
  ASSIGN_OR_RETURN(Plugins plugins, DescribePlugins(options.plugins, *runners.front()));

  pb::WorkerInfo info = Introduce(options, shuffle->port(), plugins);
  info.set_slots(runners.size());
  info.set_memory(resources.memory);
  LOG(INFO) << fmt::format("{} slots, {} jobs installed, work in {}, shuffle at {}", info.slots(),
                           plugins.size(), folders->job_roots().front(), info.shuffle_url());
  return std::make_unique<WholeAgent>(options, info, std::move(plugins), std::move(runners),
                                      std::move(folders), std::move(shuffle), std::move(link));
}

}  // namespace millrace
