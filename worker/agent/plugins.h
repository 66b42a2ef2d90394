// The jobs that are installed on a worker.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "common/status.h"
#include "proto/job.pb.h"
#include "worker/agent/runner.h"

namespace millrace {

struct InstalledPlugin {
  std::string path;
  pb::JobInfo job;
};

// By their jobs' names.
using Plugins = std::map<std::string, InstalledPlugin>;

// The .so files, as absolute paths: by folder, then by name.
absl::StatusOr<std::vector<std::string>> ListPluginFiles(const std::vector<std::string>& folders);

// Logs and leaves out a file that does not load, or whose job an earlier file holds. If none loads,
// that is an error.
absl::StatusOr<Plugins> DescribePlugins(const std::vector<std::string>& paths, Runner& runner);

}  // namespace millrace
