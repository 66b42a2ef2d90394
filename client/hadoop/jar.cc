#include "client/hadoop/jar.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include <map>

#include "client/hadoop/bare_paths.h"
#include "client/job_text.h"
#include "client/run_job.h"
#include "client/streaming/options.h"
#include "client/streaming/translate.h"
#include "common/counters.h"
#include "common/program.h"
#include "common/storage/path.h"
#include "common/text.h"
#include "jobs/streaming/hadoop_ids.h"

namespace millrace::hadoop {
namespace {

using streaming::HadoopIds;

constexpr int kFailedStatus = 1;
constexpr int kRefusedStatus = 5;
constexpr char kFramework[] = "Map-Reduce Framework";

struct CounterName {
  const char* ours;
  const char* group;
  const char* name;
};

constexpr CounterName kCounterNames[] = {
    {counters::kMapInputRecords, kFramework, "Map input records"},
    {counters::kMapOutputRecords, kFramework, "Map output records"},
    {counters::kMapOutputBytes, kFramework, "Map output materialized bytes"},
    {counters::kReduceInputRecords, kFramework, "Reduce input records"},
    {counters::kReduceInputBytes, kFramework, "Reduce shuffle bytes"},
    {counters::kCpuMs, kFramework, "CPU time spent (ms)"},
    {counters::kMapInputBytes, "File Input Format Counters ", "Bytes Read"},
    {counters::kOutputBytes, "File Output Format Counters ", "Bytes Written"},
};

void Log(std::string_view message, std::string_view level = "INFO",
         std::string_view logger = "mapreduce.Job") {
  const absl::Time now = absl::Now();
  fmt::print(stderr, "{},{:03} {} {}: {}\n", absl::FormatTime("%F %T", now, absl::LocalTimeZone()),
             absl::ToUnixMillis(now) % 1000, level, logger, Printable(message));
}

int Fail(int status, std::string_view message) {
  Log(message, "ERROR", "streaming.StreamJob");
  fmt::print(stderr, "Streaming Command Failed!\n");
  return status;
}

std::string CounterBlock(const pb::JobStatus& job) {
  std::map<std::string, std::map<std::string, int64_t>> groups;
  for (const auto& [ours, group, name] : kCounterNames) {
    if (job.counters().contains(ours)) groups[group][name] = job.counters().at(ours);
  }
  for (const pb::StageStatus& stage : job.stages()) {
    const bool reduces = stage.stage() == pb::REDUCE;
    groups["Job Counters "][reduces ? "Launched reduce tasks" : "Launched map tasks"] =
        stage.attempts();
    if (reduces && job.counters().contains(counters::kOutputRecords)) {
      groups[kFramework]["Reduce output records"] = job.counters().at(counters::kOutputRecords);
    }
  }
  const std::string_view prefix = counters::kJobPrefix;
  for (const auto& [full_name, value] : job.counters()) {
    if (!full_name.starts_with(prefix)) continue;
    const auto [group, name] =
        streaming::Cut{","}.Apply(std::string_view(full_name).substr(prefix.size()));
    groups[std::string(group)][std::string(name)] = value;
  }
  size_t count = 0;
  std::string lines;
  for (const auto& [group, values] : groups) {
    lines += "\n\t" + group;
    for (const auto& [name, value] : values) lines += fmt::format("\n\t\t{}={}", name, value);
    count += values.size();
  }
  return fmt::format("Counters: {}{}", count, lines);
}

class HadoopLog final : public Reporter {
 public:
  void Notice(const std::string& sentence) override { Log(sentence, "INFO", "millrace"); }

  void Submitted(const std::string& job_id, const std::string& page_url) override {
    announced_ = true;
    Log("Submitted application " + HadoopIds(job_id).Application());
    if (!page_url.empty()) Log("The url to track the job: " + page_url);
    Log("Running job: " + HadoopIds(job_id).Job());
    Notice(fmt::format("Millrace calls it {}.", job_id));
  }

  void Progress(const pb::JobStatus& job) override {
    if (!announced_) Submitted(job.id(), "");
    std::map<pb::Stage, int> percents;
    for (const pb::StageStatus& stage : job.stages())
      percents[stage.stage()] = 100 * stage.fraction();
    std::string progress =
        fmt::format(" map {}% reduce {}%", percents[pb::MAP], percents[pb::REDUCE]);
    if (progress != progress_) Log(progress_ = std::move(progress));
  }

  void Ended(const pb::JobStatus& job) {
    Progress(job);
    const HadoopIds ids(job.id());
    for (const std::string& note : job.notes()) Notice(note);
    if (job.state() == pb::JobStatus::SUCCEEDED) {
      Log(fmt::format("Job {} completed successfully", ids.Job()));
    } else {
      if (const pb::AttemptStatus& last = job.failure().attempt(); job.failure().has_attempt()) {
        Log(fmt::format("Task Id : {}, Status : FAILED\n{}\n{}",
                        ids.Attempt(last.stage() == pb::REDUCE, last.index(), last.number()),
                        last.error(), job.failure().log_tail()));
      }
      Log(fmt::format("Job {} failed with state {} due to: {}", ids.Job(),
                      absl::AsciiStrToUpper(StateName(job)), job.failure().message()));
    }
    Log(CounterBlock(job));
  }

 private:
  bool announced_ = false;
  std::string progress_;
};

absl::StatusOr<SubmitOptions> ParseJob(std::vector<std::string> words,
                                       const HadoopConfiguration& site) {
  if (words.empty()) return Invalid("write hadoop jar hadoop-streaming.jar FLAG...");
  const std::string_view jar = BaseName(words[0]);
  if (!jar.starts_with("hadoop") || jar.find("streaming") == jar.npos) {
    return Invalid(
        "{} is not hadoop-streaming.jar, and Millrace does not run Java jobs. Write the job's map "
        "and reduce as commands, or in C++ for mr-submit",
        words[0]);
  }
  words[0] = streaming::kJobName;
  ASSIGN_OR_RETURN(SubmitOptions options, streaming::ParseOptions(words, site));
  if (options.request.output.empty()) return Invalid("the job has no output; add -output DIR");
  std::vector<std::string> paths = options.request.inputs;
  paths.push_back(options.request.output);
  for (const std::string& path : paths) {
    RETURN_IF_ERROR(Qualify(path, options.cluster.remote.default_fs).status());
  }
  return options;
}

}  // namespace

int RunJar(std::vector<std::string> words, const HadoopConfiguration& site) {
  const absl::StatusOr<SubmitOptions> options = ParseJob(std::move(words), site);
  if (!options.ok()) return Fail(kFailedStatus, Message(options.status()));
  StartProgram(options->cluster.verbose ? LogLevel::kVerbose : LogLevel::kQuiet);
  HadoopLog log;
  const Outcome outcome = RunJob(options->cluster, options->request, log);
  if (outcome.exit_status == kRefused) {
    return Fail(kRefusedStatus, "Error Launching job : " + outcome.job.failure().message());
  }
  if (IsFinal(outcome.job) && !outcome.job.id().empty()) log.Ended(outcome.job);
  if (outcome.exit_status != kSucceeded) {
    return Fail(kFailedStatus, outcome.error.ok() ? "Job not successful!" : Message(outcome.error));
  }
  Log("Output directory: " + options->request.output, "INFO", "streaming.StreamJob");
  return 0;
}

}  // namespace millrace::hadoop
