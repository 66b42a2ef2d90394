#include "client/job_text.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <map>
#include <vector>

#include "client/master_client.h"
#include "common/counters.h"
#include "common/text.h"
#include "master/web/debug_command.h"
#include "master/web/diagnosis.h"

namespace millrace {
namespace {

using Job = pb::JobStatus;
using Phrases = std::vector<std::string>;

constexpr int kBarWidth = 24;
constexpr size_t kShownLogLines = 20;

std::string StageName(pb::Stage stage) { return absl::AsciiStrToLower(pb::Stage_Name(stage)); }

std::string Span(int64_t ms) { return FormatTimeSpan(absl::Milliseconds(ms)); }

int Percent(float fraction) { return std::clamp(static_cast<int>(fraction * 100), 0, 100); }

// Leaves out the empty ones.
std::string List(Phrases phrases) {
  std::erase(phrases, "");
  return absl::StrJoin(phrases, ", ");
}

std::string CountIfAny(int64_t count, std::string_view noun) {
  return count > 0 ? FormatCount(count, noun) : "";
}

std::string BytesIfAny(int64_t bytes, std::string_view how) {
  return bytes > 0 ? fmt::format("{} {}", FormatBytes(bytes), how) : "";
}

// How fast the stage goes through its input, if that is known.
std::string Rate(const Job& job, const pb::StageStatus& stage) {
  const int64_t end_ms = stage.ended_at_ms() > 0 ? stage.ended_at_ms() : job.now_ms();
  const double seconds = (end_ms - stage.started_at_ms()) / 1000.0;
  const double bytes = stage.stage() == pb::MAP      ? job.input_bytes()
                       : stage.stage() == pb::REDUCE ? Counter(job, counters::kMapOutputBytes)
                                                     : 0;
  if (stage.started_at_ms() == 0 || seconds <= 0 || bytes * stage.fraction() <= 0) return "";
  return FormatBytes(bytes * stage.fraction() / seconds) + "/s";
}

std::string Times(const Job& job) {
  std::string left;
  if (job.has_remaining_ms()) left = fmt::format("about {} left", Span(job.remaining_ms()));
  return List({Age(job) + " so far", job.state() == Job::COMMITTING ? "committing" : left});
}

std::string Row(std::string_view title, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<8} {}\n", title, text);
}

std::string StageRow(const Job& job, pb::Stage which, std::string_view title) {
  const auto stage = std::ranges::find(job.stages(), which, &pb::StageStatus::stage);
  if (stage == job.stages().end()) return "";
  const bool map = which == pb::MAP;
  const int64_t records =
      Counter(job, map ? counters::kMapOutputRecords : counters::kReduceInputRecords);
  return Row(title, List({FormatCount(stage->tasks(), "task"),
                          FormatCount(records, "record") + (map ? " emitted" : " received"),
                          CountIfAny(stage->failed_attempts(), "failed attempt"),
                          CountIfAny(stage->lost_attempts(), "lost attempt"),
                          CountIfAny(stage->backup_attempts(), "backup")}));
}

std::string JobCounters(const Job& job) {
  std::string rows;
  for (const auto& [name, value] : std::map(job.counters().begin(), job.counters().end())) {
    if (!name.starts_with(counters::kJobPrefix)) continue;
    const std::string own_name = name.substr(std::string_view(counters::kJobPrefix).size());
    rows += Row("Counter", fmt::format("{} = {}", PrintableLine(own_name, counters::kMaxNameSize),
                                       FormatCount(value)));
  }
  return rows;
}

std::string Figures(const Job& job) {
  const std::string place =
      job.spec().scratch_output() ? "" : "in " + PrintableLine(job.output(), PATH_MAX);
  std::string rows =
      Row("Input", List({FormatCount(job.input_files(), "file"), FormatBytes(job.input_bytes()),
                         FormatCount(Counter(job, counters::kMapInputRecords), "record")})) +
      Row("Skipped", CountIfAny(Counter(job, counters::kBadRecords), "bad record")) +
      StageRow(job, pb::MAP, "Map") +
      Row("Shuffle",
          List({BytesIfAny(Counter(job, counters::kShuffleHttpBytes), "over HTTP"),
                BytesIfAny(Counter(job, counters::kShuffleLocalBytes), "from local disk"),
                BytesIfAny(Counter(job, counters::kSpilledBytes), "spilled")})) +
      StageRow(job, pb::REDUCE, "Reduce") +
      Row("Output", List({FormatCount(Counter(job, counters::kOutputRecords), "record"),
                          FormatBytes(Counter(job, counters::kOutputBytes)), place})) +
      JobCounters(job);
  for (const std::string& note : job.notes()) rows += Row("Note", PrintableLine(note, 1000));
  return rows;
}

std::string Indented(const Phrases& lines, std::string_view margin) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("{}{}\n", margin, Printable(line));
  return text;
}

std::string FailureDetails(const Job& job) {
  const pb::JobFailure& failure = job.failure();
  // The diagnosis has the start of the message, which is often all of it.
  const Phrases message = absl::StrSplit(failure.message(), '\n', absl::SkipWhitespace());
  const auto told = [&](const std::string& line) {
    return job.diagnosis().find(std::string(absl::StripAsciiWhitespace(line))) != std::string::npos;
  };
  std::string text = Indented({std::ranges::find_if_not(message, told), message.end()}, "  ");
  if (!failure.has_attempt()) return text;

  text += Row("Task", AttemptName(failure.attempt()));
  Phrases log = absl::StrSplit(failure.log_tail(), '\n', absl::SkipEmpty());
  log.erase(log.begin(), log.end() - std::min(log.size(), kShownLogLines));
  if (!log.empty()) text += Row("Log", "its last lines:") + Indented(log, "    | ");
  return text + Row("Debug", DebugCommand(job));
}

}  // namespace

std::string ProgressBars(const Job& job) {
  std::string bars;
  for (const pb::StageStatus& stage : job.stages()) {
    const int percent = Percent(stage.fraction());
    const std::string tasks = FormatCount(stage.done()) + "/" + FormatCount(stage.tasks(), "task");
    bars += fmt::format("  {:<6} [{:.<{}}] {:>3}%  {}\n", StageName(stage.stage()),
                        std::string(percent * kBarWidth / 100, '#'), kBarWidth, percent,
                        List({tasks, Rate(job, stage)}));
  }
  return fmt::format("{}  {}\n", bars, Times(job));
}

std::string ProgressLine(const Job& job) {
  Phrases phrases;
  for (const pb::StageStatus& stage : job.stages()) {
    const std::string rate = Rate(job, stage);
    phrases.push_back(fmt::format("{} {}%{}", StageName(stage.stage()), Percent(stage.fraction()),
                                  rate.empty() ? "" : " at " + rate));
  }
  phrases.push_back(Times(job));
  return fmt::format("  {}\n", List(phrases));
}

std::string Summary(const Job& job) {
  const std::string name = fmt::format(
      "Job {} ({})", job.id(), List({PrintableLine(job.job()), PrintableLine(job.label())}));
  const std::string diagnosis = job.diagnosis().empty() ? "" : job.diagnosis() + "\n";
  switch (job.state()) {
    case Job::SUCCEEDED:
      return fmt::format("{} succeeded in {}.\n{}{}", name, Age(job), diagnosis, Figures(job));
    case Job::FAILED:
      return fmt::format("{} failed after {}.\n{}{}", name, Age(job), diagnosis,
                         FailureDetails(job));
    case Job::KILLED:
      return fmt::format("{} ended after {}.\n{}", name, Age(job), diagnosis);
    default:
      return fmt::format("{} is {}.\n{}{}{}", name, StateName(job), diagnosis, ProgressBars(job),
                         JobCounters(job));
  }
}

std::string StateName(const Job& job) {
  return absl::AsciiStrToLower(Job::State_Name(job.state()));
}

std::string AttemptName(const pb::AttemptStatus& attempt) {
  return fmt::format("{} {}, attempt {}, on {}", StageName(attempt.stage()), attempt.index(),
                     attempt.number() + 1, PrintableLine(attempt.worker()));
}

std::string Age(const Job& job) {
  return Span((IsFinal(job) ? job.ended_at_ms() : job.now_ms()) - job.submitted_at_ms());
}

}  // namespace millrace
