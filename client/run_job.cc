#include "client/run_job.h"

#include <absl/strings/str_join.h>

#include <algorithm>

#include "client/embedded_cluster.h"
#include "client/interruption.h"
#include "client/job_code.h"
#include "client/print_parts.h"
#include "common/text.h"
#include "worker/agent/resources.h"

namespace millrace {
namespace {

EmbeddedCluster::Options EmbeddedOptions(const ClusterSettings& cluster) {
  EmbeddedCluster::Options options = {.memory_limit = cluster.memory_limit,
                                      .debug = cluster.debug,
                                      .passed_variables = cluster.passed_variables};
  if (cluster.debug) return options;
  options.workers = cluster.workers;
  options.slots = cluster.slots > 0
                      ? cluster.slots
                      : std::max(1, Resources::Measure().DefaultSlots() / cluster.workers);
  return options;
}

std::string Place(const ClusterSettings& cluster) {
  if (!cluster.embedded()) return "on the cluster at " + cluster.remote.master.ToString();
  if (cluster.debug) return "on an embedded cluster, with every task in this process";
  const EmbeddedCluster::Options options = EmbeddedOptions(cluster);
  return fmt::format("on an embedded cluster: {} with {}{}", FormatCount(options.workers, "worker"),
                     FormatCount(options.slots, "slot"), options.workers > 1 ? " each" : "");
}

absl::Status CheckPlace(const ClusterSettings& cluster, const JobRequest& request) {
  if (cluster.embedded() && request.detach) {
    return Invalid("--detach needs a cluster that goes on without this process; set --master");
  }
  if (!cluster.embedded() && request.output.empty()) {
    return Invalid("a job on the cluster at {} needs --output DIR; or add --local to run it here",
                   cluster.remote.master.ToString());
  }
  return absl::OkStatus();
}

// One run. An error from any step is a refusal.
class JobRun {
 public:
  JobRun(const ClusterSettings& cluster, const JobRequest& request, Submission submission,
         Reporter& reporter)
      : cluster_(cluster),
        request_(request),
        submission_(std::move(submission)),
        reporter_(reporter),
        interruption_(cluster.embedded(), reporter) {}

  absl::StatusOr<Outcome> OnCluster() {
    const auto notice = [this](const std::string& sentence) { reporter_.Notice(sentence); };
    ASSIGN_OR_RETURN(const MasterClient master, cluster_.remote.Connect(notice));
    return SubmitAndFollow(master);
  }

  absl::StatusOr<Outcome> Embedded() {
    ASSIGN_OR_RETURN(const RunFolder folder, RunFolder::Make());
    const std::string scratch = folder.path() + "/output";
    if (request_.output.empty()) submission_.UseScratchOutput(scratch);
    ASSIGN_OR_RETURN(Outcome outcome, EmbeddedIn(folder));
    if (request_.output.empty() && outcome.exit_status == kSucceeded) PrintOutput(scratch, outcome);
    return outcome;
  }

 private:
  absl::StatusOr<Outcome> EmbeddedIn(const RunFolder& folder) {
    EmbeddedCluster::Options options = EmbeddedOptions(cluster_);
    if (!submission_.ships_plugin()) {
      ASSIGN_OR_RETURN(options.plugins, FindLocalPlugins(cluster_.plugin_dirs, request_.job));
    }
    ASSIGN_OR_RETURN(const auto embedded, EmbeddedCluster::Start(options, folder));
    ASSIGN_OR_RETURN(const MasterClient master, MasterClient::Connect({embedded->address()}));
    ASSIGN_OR_RETURN(Outcome outcome, SubmitAndFollow(master));
    outcome.job.clear_page_url();  // The page ends with the cluster.
    return outcome;
  }

  absl::StatusOr<Outcome> SubmitAndFollow(const MasterClient& master) {
    ASSIGN_OR_RETURN(const pb::SubmitRequest message, submission_.Ship(master));
    Outcome outcome;
    if (interruption_.requested()) {
      outcome.job.set_state(pb::JobStatus::KILLED);
      return Outcome::Of(outcome.job);
    }
    const absl::StatusOr<pb::SubmitReply> reply = master.Submit(message);
    if (absl::IsUnavailable(reply.status())) return Outcome::Lost({}, reply.status());
    RETURN_IF_ERROR(reply.status());
    const std::string& id = reply->job_id();
    if (!cluster_.embedded()) reporter_.Submitted(id, reply->page_url());

    if (request_.detach && !interruption_.requested()) {
      outcome.job.set_id(id);
      outcome.job.set_page_url(reply->page_url());
      return outcome;
    }
    interruption_.During([&] { outcome = FollowJob(master, id, reporter_); },
                         [&] { master.KillJob(id).IgnoreError(); });
    return outcome;
  }

  void PrintOutput(const std::string& folder, Outcome& outcome) const {
    const auto unprinted = PrintParts(folder, [this] { return interruption_.requested(); });
    if (!unprinted.ok()) {
      outcome.exit_status = kFailed;
      outcome.error = unprinted.status();
    } else if (!unprinted->empty()) {
      outcome.job.add_notes("only --output keeps the job's other files: " +
                            absl::StrJoin(*unprinted, ", "));
    }
  }

  const ClusterSettings& cluster_;
  const JobRequest& request_;
  Submission submission_;
  Reporter& reporter_;
  Interruption interruption_;
};

absl::StatusOr<Outcome> TryJob(const ClusterSettings& cluster, const JobRequest& request,
                               Reporter& reporter) {
  RETURN_IF_ERROR(CheckPlace(cluster, request));
  reporter.Notice(fmt::format("Running {} {}.", request.job, Place(cluster)));
  for (const std::string& note : request.notes) reporter.Notice(note);
  const Build build = cluster.debug ? Build::kForDebugger : Build::kFast;
  ASSIGN_OR_RETURN(Submission submission,
                   Submission::Prepare(request, cluster.remote.default_fs, build, reporter));
  JobRun run(cluster, request, std::move(submission), reporter);
  return cluster.embedded() ? run.Embedded() : run.OnCluster();
}

}  // namespace

Outcome RunJob(const ClusterSettings& cluster, const JobRequest& request, Reporter& reporter) {
  absl::StatusOr<Outcome> outcome = TryJob(cluster, request, reporter);
  return outcome.ok() ? *std::move(outcome) : Outcome::Refused(outcome.status());
}

}  // namespace millrace
