#include "client/ctl/commands.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>

#include <iostream>

#include "client/job_text.h"
#include "client/table.h"
#include "common/json.h"
#include "common/text.h"

namespace millrace::ctl {
namespace {

constexpr int kIndent = 2;

Result Print(const Context& context, const std::string& json, const std::string& text) {
  std::cout << (context.json ? json + "\n" : text) << std::flush;
  if (!std::cout) return SystemError("cannot write standard output");
  return kSucceeded;
}

// "SET_ASIDE" becomes "set aside".
std::string InWords(const std::string& constant) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(constant), {{"_", " "}});
}

std::string JobTable(const pb::JobList& list) {
  if (list.jobs().empty()) return "No jobs yet; mr-submit runs one.\n";
  Table table;
  table.Add({"ID", "JOB", "STATE", "DONE", "SUBMITTED", "TIME", "NAME"});
  for (const pb::JobStatus& job : list.jobs()) {
    const absl::Time submitted = absl::FromUnixMillis(job.submitted_at_ms());
    table.Add({job.id(), job.job(), StateName(job),
               fmt::format("{}%", static_cast<int>(job.fraction() * 100)),
               absl::FormatTime("%F %T", submitted, absl::LocalTimeZone()), Age(job), job.label()});
  }
  const int64_t older = list.total() - list.jobs_size();
  return table.ToString() +
         (older > 0 ? fmt::format("and {}; --limit shows more\n", FormatCount(older, "older job"))
                    : "");
}

std::string LogText(const pb::LogList& list) {
  std::string text;
  for (const pb::LogList::Log& log : list.logs()) {
    text += fmt::format("==> {}: {} <==\n{}", AttemptName(log.attempt()),
                        InWords(pb::AttemptStatus::State_Name(log.attempt().state())),
                        Printable(log.tail()));
    if (!text.ends_with('\n')) text += '\n';
  }
  if (list.dropped() > 0) {
    text += fmt::format("The job printed too much for the master to keep {}.\n",
                        FormatCount(list.dropped(), "more log"));
  }
  return text.empty() ? "No attempt that has ended printed anything.\n" : text;
}

bool IsLive(const pb::WorkerStatus& worker) { return worker.state() <= pb::WorkerStatus::DRAINING; }

std::string WorkerTable(const pb::ClusterStatus& cluster) {
  if (cluster.workers().empty()) return "No workers; start one with mr-worker.\n";
  Table table;
  table.Add({"NAME", "STATE", "BUSY", "MEMORY", "DISK FREE", "HEARD", ""});
  for (const pb::WorkerStatus& worker : cluster.workers()) {
    table.Add({worker.name(), InWords(pb::WorkerStatus::State_Name(worker.state())),
               fmt::format("{}/{}", worker.busy_slots(), worker.slots()),
               FormatBytes(worker.memory()), FormatBytes(worker.disk().free()),
               FormatTimeSpan(absl::Milliseconds(cluster.now_ms() - worker.heard_at_ms())) + " ago",
               worker.reason()});
  }
  return table.ToString();
}

}  // namespace

Result Jobs(const Context& context) {
  pb::JobQuery query;
  query.set_limit(context.limit);
  ASSIGN_OR_RETURN(const pb::JobList list, context.master.ListJobs(query));
  return Print(context, FieldToJson(list, "jobs", kIndent), JobTable(list));
}

Result Status(const Context& context) {
  ASSIGN_OR_RETURN(const pb::JobStatus job, context.master.GetJob(context.subject));
  const std::string page = job.page_url().empty() ? "" : "  Page     " + job.page_url() + "\n";
  return Print(context, ToJson(job, kIndent), Summary(job) + page);
}

Result Wait(const Context& context) {
  ASSIGN_OR_RETURN(const pb::JobStatus job, context.master.GetJob(context.subject));
  return Conclude(FollowJob(context.master, job.id(), context.reporter), context.json);
}

Result Logs(const Context& context) {
  pb::LogQuery query;
  query.set_job_id(PrintableLine(context.subject));
  ASSIGN_OR_RETURN(const pb::LogList list, context.master.GetLogs(query));
  return Print(context, ToJson(list, kIndent), LogText(list));
}

Result Kill(const Context& context) {
  RETURN_IF_ERROR(context.master.KillJob(context.subject));
  ASSIGN_OR_RETURN(const pb::JobStatus job,
                   context.master.WatchJob(context.subject, [](const pb::JobStatus&) {}));
  const std::string text = job.state() == pb::JobStatus::KILLED
                               ? fmt::format("Job {} is killed.\n", job.id())
                               : fmt::format("Job {} had already {}.\n", job.id(), StateName(job));
  return Print(context, ToJson(job, kIndent), text);
}

Result Workers(const Context& context) {
  ASSIGN_OR_RETURN(pb::ClusterStatus cluster, context.master.GetCluster());
  auto& workers = *cluster.mutable_workers();
  if (!context.all) workers.erase(std::ranges::find_if_not(workers, IsLive), workers.end());
  return Print(context, FieldToJson(cluster, "workers", kIndent), WorkerTable(cluster));
}

Result Drain(const Context& context) {
  RETURN_IF_ERROR(context.master.DrainWorker(context.subject));
  pb::WorkerName worker;
  worker.set_name(PrintableLine(context.subject));
  return Print(context, ToJson(worker, kIndent),
               fmt::format("Worker {} takes no more tasks, and will exit once no job needs it.\n",
                           worker.name()));
}

Result Url(const Context& context) {
  ASSIGN_OR_RETURN(const pb::PageUrl page, context.master.GetPageUrl());
  if (page.url().empty()) return Invalid("the master serves no status page; start it with --http");
  return Print(context, ToJson(page, kIndent), page.url() + "\n");
}

}  // namespace millrace::ctl
