// What the JOB on a command line stands for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/compile.h"
#include "common/status.h"
#include "proto/client.pb.h"

namespace millrace {

// A plugin of the user's own, as opposed to an installed one.
struct OwnPlugin {
  std::string origin;  // The .cc or .so file, absolute.
  std::string path;    // The .so file.
  pb::JobInfo info;
};

// Nothing if `job` is a name and not a file. A source file is built by CompileJob.
absl::StatusOr<std::optional<OwnPlugin>> LoadOwnPlugin(const std::string& job, Build build,
                                                       Reporter& reporter);

// The plugin files of the jobs that are installed on this machine, in `plugin_dirs` or bundled.
// Each takes time to load, so those that cannot hold the job `wanted` may be left out.
absl::StatusOr<std::vector<std::string>> FindLocalPlugins(std::vector<std::string> plugin_dirs,
                                                          const std::string& wanted = "");

// The jobs in those files.
absl::StatusOr<pb::InstalledJobs> ListLocalJobs(const std::vector<std::string>& plugin_dirs);

// Null if there is none of that name.
const pb::JobInfo* FindJob(const pb::InstalledJobs& installed, const std::string& name);

}  // namespace millrace
