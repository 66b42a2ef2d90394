#include "tests/unit/engine/job_run.h"

#include <fcntl.h>

#include <filesystem>

#include "common/credentials.h"
#include "common/input_format.h"
#include "common/storage/storage.h"
#include "tests/support/status.h"
#include "worker/shuffle/paths.h"

namespace millrace {
namespace {

constexpr char kJobId[] = "job-1";
constexpr char kToken[] = "open-sesame";

void Require(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.ToString());
}

std::string WorkDir(const TemporaryFolder& folder, uint32_t server) {
  return fmt::format("{}/worker-{}", folder.path(), server);
}

}  // namespace

JobRun::JobRun(const std::string& job, bool tls) : folder_(Must(TemporaryFolder::Make())) {
  Credentials credentials;
  if (tls) credentials = Must(ReadOrCreateCredentials(folder_.path() + "/credentials"));
  for (const int server : {0, 1}) {
    std::filesystem::create_directories(JobFolder(WorkDir(folder_, server), kJobId));
    servers_[server] = Must(ShuffleServer::Start({.host = "127.0.0.1",
                                                  .work_dirs = {WorkDir(folder_, server)},
                                                  .certificate = credentials.certificate,
                                                  .private_key = credentials.private_key}));
    servers_[server]->Admit(kJobId, kToken);
    base_.mutable_map_locations()->add_urls(
        fmt::format("http{}://127.0.0.1:{}", tls ? "s" : "", servers_[server]->port()));
  }

  std::string plugin = fmt::format("{}/tests/engine-jobs/{}.so", MILLRACE_BUILD_DIR, job);
  if (!std::filesystem::exists(plugin)) {
    plugin = fmt::format("{}/lib/millrace/jobs/{}.so", MILLRACE_BUILD_DIR, job);
  }
  pb::JobSpec spec;
  spec.set_output(folder_.path() + "/out");
  spec.set_scratch_output(true);
  *base_.mutable_staging() = Must(Must(StorageFor(spec.output()))->Reserve(kJobId, spec, nullptr));
  base_.set_job_id(kJobId);
  base_.set_shuffle_token(kToken);
  base_.set_reducers(1);
  base_.mutable_settings()->set_memory(64 << 20);
  base_.mutable_local()->set_plugin(plugin);
  base_.mutable_local()->set_scratch_dir(folder_.path());
  base_.mutable_local()->set_certificate(credentials.certificate);
}

void JobRun::AddInput(const std::string& name, const std::string& content, size_t split_size) {
  const std::string path = folder_.path() + "/" + name;
  Require(Must(File::Open(path, O_WRONLY | O_CREAT)).Write(content));
  if (!CanCut(path, base_.settings().input())) split_size = SIZE_MAX;
  size_t offset = 0;
  do {
    pb::Piece& piece = *splits_.emplace_back().add_pieces();
    piece.set_path(path);
    piece.set_offset(offset);
    piece.set_length(std::min(split_size, content.size() - offset));
    piece.set_file_size(content.size());
    offset += piece.length();
  } while (offset < content.size());
  base_.set_maps(splits_.size());
}

// Tasks take the two workers in turn.
pb::Task JobRun::NewTask(pb::Stage stage, uint32_t index, uint64_t attempt_id) const {
  pb::Task task = base_;
  task.set_stage(stage);
  task.set_index(index);
  task.set_attempt_id(attempt_id);
  task.mutable_local()->add_work_dirs(WorkDir(folder_, index % 2));
  task.mutable_local()->set_shuffle_url(base_.map_locations().urls(index % 2));
  return task;
}

pb::Failure JobRun::RunTask(const pb::Task& task) {
  return results_.emplace_back(engine_.Run(task)).failure();
}

pb::Failure JobRun::RunMaps() {
  if (Must(DescribePlugin(base_.local().plugin())).total_order() && base_.reducers() > 1) {
    pb::Task task = NewTask(pb::SAMPLE, 0, 0);
    task.mutable_splits()->Add(splits_.begin(), splits_.end());
    if (pb::Failure failure = RunTask(task); !failure.message().empty()) return failure;
    *base_.mutable_splitters() = results_.back().splitters();
  }
  for (uint32_t map = 0; map < splits_.size(); ++map) {
    pb::Task task = NewTask(pb::MAP, map, 1 + map);
    *task.add_splits() = splits_[map];
    if (pb::Failure failure = RunTask(task); !failure.message().empty()) return failure;
  }
  return {};
}

pb::Task JobRun::ReduceTask(uint32_t index) const {
  pb::Task task = NewTask(pb::REDUCE, index, 1'000'000 + results_.size());
  for (uint32_t map = 0; map < splits_.size(); ++map) {
    task.mutable_map_locations()->add_servers(map % 2);
    task.mutable_map_locations()->add_attempts(1 + map);
  }
  return task;
}

pb::Failure JobRun::RunReducers() {
  for (uint32_t index = 0; index < base_.reducers(); ++index) {
    if (pb::Failure failure = RunTask(ReduceTask(index)); !failure.message().empty())
      return failure;
  }
  return {};
}

std::vector<std::string> JobRun::Run() {
  pb::Failure failure = RunMaps();
  if (failure.message().empty()) failure = RunReducers();
  if (!failure.message().empty()) throw std::runtime_error(failure.message());
  std::vector<std::string> parts;
  for (auto& [name, content] : Output()) {
    if (name.starts_with("part-")) parts.push_back(std::move(content));
  }
  return parts;
}

std::string JobRun::MapFile(uint32_t map) const {
  return MapOutputPath(std::vector{WorkDir(folder_, map % 2)}, kJobId, 1 + map);
}

std::map<std::string, std::string> JobRun::Output() {
  std::vector<pb::Receipt> receipts;
  for (const pb::TaskResult& result : results_) {
    receipts.insert(receipts.end(), result.receipts().begin(), result.receipts().end());
  }
  const std::string& output = base_.staging().output();
  Require(Must(StorageFor(output))->Commit(base_.staging(), receipts));
  std::map<std::string, std::string> files;
  for (const pb::Receipt& receipt : receipts) {
    files[receipt.name()] = Must(ReadFile(output + "/" + receipt.name()));
  }
  return files;
}

int64_t JobRun::Counter(const std::string& name) const {
  int64_t total = 0;
  for (const pb::TaskResult& result : results_) {
    if (result.counters().contains(name)) total += result.counters().at(name);
  }
  return total;
}

}  // namespace millrace
