// Runs a job's tasks one after another through the engine, with two real shuffle servers between
// them and no master.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "common/file.h"
#include "proto/task.pb.h"
#include "worker/engine/engine.h"
#include "worker/shuffle/server.h"

namespace millrace {

class JobRun {
 public:
  // `job` is a bundled job, or one in jobs/ here.
  explicit JobRun(const std::string& job, bool tls = false);

  // What every task starts from. Change it before running.
  pb::Task& base() { return base_; }
  void AddInput(const std::string& name, const std::string& content, size_t split_size = SIZE_MAX);

  // Each stops at the first failure, and returns it.
  pb::Failure RunMaps();
  pb::Failure RunReducers();
  // Runs the whole job, and returns its parts. A failure throws.
  std::vector<std::string> Run();

  pb::Task ReduceTask(uint32_t index) const;
  std::string MapFile(uint32_t map) const;
  void StopServer(int server) { servers_[server].reset(); }
  // Commits, and reads the output by name.
  std::map<std::string, std::string> Output();

  const std::vector<pb::TaskResult>& results() const { return results_; }
  int64_t Counter(const std::string& name) const;

 private:
  pb::Task NewTask(pb::Stage stage, uint32_t index, uint64_t attempt_id) const;
  pb::Failure RunTask(const pb::Task& task);

  TemporaryFolder folder_;
  std::unique_ptr<ShuffleServer> servers_[2];
  pb::Task base_;
  std::vector<pb::Split> splits_;
  std::vector<pb::TaskResult> results_;
  Engine engine_;
};

}  // namespace millrace
