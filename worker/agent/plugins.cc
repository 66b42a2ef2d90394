#include "worker/agent/plugins.h"

#include <glog/logging.h>

#include <algorithm>
#include <filesystem>

namespace millrace {

absl::StatusOr<std::vector<std::string>> ListPluginFiles(const std::vector<std::string>& folders) {
  std::vector<std::string> paths;
  for (const std::string& folder : folders) {
    const size_t earlier = paths.size();
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
      if (entry.path().extension() == ".so") paths.push_back(absolute(entry.path()));
    }
    if (error) return Invalid("cannot list the plugins in {}: {}", folder, error.message());
    std::sort(paths.begin() + earlier, paths.end());
  }
  return paths;
}

absl::StatusOr<Plugins> DescribePlugins(const std::vector<std::string>& paths, Runner& runner) {
  Plugins plugins;
  absl::Status first_error;
  for (const std::string& path : paths) {
    const absl::StatusOr<pb::JobInfo> job = runner.Describe(path);
    first_error.Update(job.status());
    if (!job.ok()) {
      LOG(WARNING) << "leaving out a plugin: " << Message(job.status());
    } else if (!plugins.emplace(job->name(), InstalledPlugin{path, *job}).second) {
      LOG(WARNING) << "leaving out " << path << ": an earlier plugin holds " << job->name();
    }
  }
  if (plugins.empty()) RETURN_IF_ERROR(first_error);
  return plugins;
}

}  // namespace millrace
