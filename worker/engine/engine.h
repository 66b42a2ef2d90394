// The data path: runs one attempt at a time, from input to staged output.
#pragma once

#include <memory>
#include <string>

#include "common/status.h"
#include "proto/task.pb.h"

namespace millrace {

// Loads a plugin, which runs its code, and asks what job it holds. Never call it in a daemon.
absl::StatusOr<pb::JobInfo> DescribePlugin(const std::string& path);

// Keeps buffers and connections warm from one attempt to the next.
class Engine {
 public:
  Engine();
  ~Engine();

  // Runs the attempt on the calling thread, with the plugin freshly loaded.
  pb::TaskResult Run(const pb::Task& task);

  // Gives the warm buffers back to the system. Call it between attempts, once idle.
  void Rest();

  // How far Run has come. Any thread may ask.
  pb::Progress progress() const;

  // Writes which record the job was given last, as one line, or nothing if there is none. For the
  // handler of a fatal signal: it takes no lock and allocates nothing.
  void WriteCurrentRecord(int fd) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace millrace
