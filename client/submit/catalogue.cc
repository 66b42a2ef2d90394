#include "client/submit/catalogue.h"

#include <absl/strings/str_join.h>

#include "client/job_code.h"
#include "client/table.h"
#include "common/json.h"
#include "common/text.h"

namespace millrace {
namespace {

absl::StatusOr<pb::InstalledJobs> Installed(const ClusterSettings& cluster) {
  if (cluster.embedded()) return ListLocalJobs(cluster.plugin_dirs);
  ASSIGN_OR_RETURN(const MasterClient master, cluster.remote.Connect([](const std::string&) {}));
  ASSIGN_OR_RETURN(pb::InstalledJobs installed, master.ListInstalled());
  if (!installed.jobs().empty()) return installed;
  return Unavailable(
      "the cluster at {} has no worker to say what is installed; start mr-worker, or add --local",
      cluster.remote.master.ToString());
}

absl::StatusOr<pb::JobInfo> LookUp(const SubmitOptions& options, Reporter& reporter) {
  const std::string& name = options.request.job;
  ASSIGN_OR_RETURN(const auto plugin, LoadOwnPlugin(name, Build::kFast, reporter));
  if (plugin) return plugin->info;
  ASSIGN_OR_RETURN(const pb::InstalledJobs installed, Installed(options.cluster));
  if (const pb::JobInfo* job = FindJob(installed, name)) return *job;
  const auto add_name = [](std::string* out, const pb::JobInfo& job) { *out += job.name(); };
  return Invalid("there is no job named '{}'; the installed ones are {}", name,
                 absl::StrJoin(installed.jobs(), ", ", add_name));
}

std::string ValueName(const pb::JobInfo::Param& param) {
  return param.type() == pb::JobInfo::Param::FLAG ? "true|false"
                                                  : pb::JobInfo::Param::Type_Name(param.type());
}

std::string Default(const pb::JobInfo::Param& param) {
  if (param.required()) return " (required)";
  return param.default_value().empty() ? "" : fmt::format(" (default {})", param.default_value());
}

Table Takes(const pb::JobInfo& job) {
  Table takes;
  for (const auto& tag : job.input_tags())
    takes.Add({"--input " + tag.name() + "=PATH", tag.help()});
  for (const auto& file : job.side_files()) {
    takes.Add({"--file " + file.name() + "=PATH", file.help()});
  }
  for (const auto& param : job.params()) {
    takes.Add({fmt::format("--param {}={}", param.name(), ValueName(param)),
               param.help() + Default(param)});
  }
  return takes;
}

Table Traits(const pb::JobInfo& job) {
  Table traits;
  traits.Add({"Hooks", absl::StrJoin(job.hooks(), ", ")});
  if (job.record_size() > 0) {
    traits.Add(
        {"Input", fmt::format("binary records of {}", FormatCount(job.record_size(), "byte"))});
  }
  traits.Add({"Output", job.map_only()      ? "in input order, with no reduce step"
                        : job.total_order() ? "sorted as a whole"
                                            : "sorted within each part"});
  if (job.reducers() > 0) traits.Add({"Reducers", fmt::format("always {}", job.reducers())});
  return traits;
}

}  // namespace

absl::StatusOr<std::string> ListInstalledJobs(const SubmitOptions& options) {
  ASSIGN_OR_RETURN(const pb::InstalledJobs installed, Installed(options.cluster));
  if (options.json) return FieldToJson(installed, "jobs", 2) + "\n";
  Table table;
  for (const pb::JobInfo& job : installed.jobs()) table.Add({job.name(), job.help()});
  return table.ToString();
}

absl::StatusOr<std::string> DescribeJob(const SubmitOptions& options, Reporter& reporter) {
  ASSIGN_OR_RETURN(const pb::JobInfo job, LookUp(options, reporter));
  if (options.json) return ToJson(job, 2) + "\n";
  const Table takes = Takes(job);
  return fmt::format("{}: {}\n\n{}{}{}", PrintableLine(job.name()), Printable(job.help()),
                     takes.ToString("  "), takes.empty() ? "" : "\n", Traits(job).ToString("  "));
}

}  // namespace millrace
