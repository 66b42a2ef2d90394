#include "client/job_code.h"

#include <absl/strings/str_replace.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/locations.h"
#include "common/text.h"
#include "worker/agent/child_runner.h"
#include "worker/agent/plugins.h"
#include "worker/agent/resources.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;

// Even describing a plugin runs its code, which is kept out of this process.
std::unique_ptr<Runner> MakeDescriber() {
  return MakeChildRunner(std::make_shared<MemoryPool>(Resources::Measure().DefaultMemoryLimit()),
                         {});
}

}  // namespace

absl::StatusOr<std::optional<OwnPlugin>> LoadOwnPlugin(const std::string& job, Build build,
                                                       Reporter& reporter) {
  const std::string ending = fs::path(job).extension();
  const bool is_source = ending == ".cc" || ending == ".cpp" || ending == ".cxx";
  if (!is_source && ending != ".so") {
    if (job.find_first_of("/.") == std::string::npos && PrintableLine(job) == job)
      return std::nullopt;
    return Invalid(
        "{} is not a job: give a name from `mr-submit --list`, a .cc file or a .so file. To run a "
        "script, see `mr-submit streaming --help`",
        job);
  }
  if (access(job.c_str(), R_OK) != 0) return SystemError("cannot read {}", job);
  const std::unique_ptr<Runner> describer = MakeDescriber();
  OwnPlugin plugin;
  plugin.path = plugin.origin =
      fs::weakly_canonical(fs::absolute(job).parent_path()) / fs::path(job).filename();
  if (is_source) {
    ASSIGN_OR_RETURN(plugin.path, CompileJob(plugin.origin, build, reporter));
  }
  absl::StatusOr<pb::JobInfo> info = describer->Describe(plugin.path);
  if (!info.ok()) {
    return Invalid("{}", absl::StrReplaceAll(info.status().message(), {{plugin.path, job}}));
  }
  plugin.info = *std::move(info);
  return plugin;
}

absl::StatusOr<std::vector<std::string>> FindLocalPlugins(std::vector<std::string> plugin_dirs,
                                                          const std::string& wanted) {
  plugin_dirs.push_back(DefaultPluginDir());
  ASSIGN_OR_RETURN(std::vector<std::string> paths, ListPluginFiles(plugin_dirs));
  // Only a bundled job is sure to bear its file's name.
  const std::string bundled = fmt::format("{}/{}.so", DefaultPluginDir(), wanted);
  if (plugin_dirs.size() == 1 && std::ranges::count(paths, bundled) > 0) paths = {bundled};
  return paths;
}

absl::StatusOr<pb::InstalledJobs> ListLocalJobs(const std::vector<std::string>& plugin_dirs) {
  ASSIGN_OR_RETURN(const std::vector<std::string> paths, FindLocalPlugins(plugin_dirs));
  ASSIGN_OR_RETURN(const Plugins plugins, DescribePlugins(paths, *MakeDescriber()));
  pb::InstalledJobs installed;
  for (const auto& [name, plugin] : plugins) *installed.add_jobs() = plugin.job;
  return installed;
}

const pb::JobInfo* FindJob(const pb::InstalledJobs& installed, const std::string& name) {
  const auto found = std::ranges::find(installed.jobs(), name, &pb::JobInfo::name);
  return found == installed.jobs().end() ? nullptr : &*found;
}

}  // namespace millrace
