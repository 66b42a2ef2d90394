#include "worker/agent/child_runner.h"

#include <absl/cleanup/cleanup.h>

#include <chrono>

#include "worker/agent/child.h"

namespace millrace {
namespace {

constexpr absl::Duration kCheckInterval = absl::Milliseconds(100);
// The time until a child's first report is ours, and not the job's.
constexpr absl::Duration kTimeToStart = absl::Seconds(10);
constexpr absl::Duration kDescribeTimeout = absl::Seconds(30);

// Unlike the time of day, it never jumps.
absl::Duration Uptime() {
  return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

class ChildRunner final : public Runner {
 public:
  ChildRunner(std::shared_ptr<MemoryPool> memory, std::vector<std::string> passed_variables)
      : memory_(std::move(memory)), passed_variables_(std::move(passed_variables)) {
    Prepare();
  }

  // A failure comes up again when the child is needed.
  void Prepare() override { EnsureChild().IgnoreError(); }

  absl::StatusOr<pb::JobInfo> Describe(const std::string& plugin) override {
    pb::ChildRequest request;
    request.set_describe(plugin);
    LiveAttempt attempt(kDescribeTimeout);
    absl::StatusOr<pb::ChildReport> report = Ask(request, attempt);
    const std::string log = TakeLog();
    if (!report.ok()) {
      return Invalid("cannot load {}: {}{}{}", plugin, Message(report.status()),
                     log.empty() ? "" : "\n", log);
    }
    if (!report->has_job()) return Invalid("{}", report->refusal());
    return std::move(*report->mutable_job());
  }

  absl::StatusOr<pb::TaskResult> Run(pb::Task task, LiveAttempt& attempt) override {
    pb::ChildRequest request;
    *request.mutable_run() = std::move(task);
    ASSIGN_OR_RETURN(pb::ChildReport report, Ask(request, attempt));
    if (!report.has_result() || report.result().spent()) child_.reset();
    if (!report.has_result()) return Unavailable("the task's process sent no result");
    return std::move(*report.mutable_result());
  }

  std::string TakeLog() override { return std::exchange(log_, {}); }

 private:
  absl::Status EnsureChild() {
    if (child_ && !child_->ended()) return absl::OkStatus();
    ASSIGN_OR_RETURN(child_, Child::Start(passed_variables_));
    return absl::OkStatus();
  }

  // Returns the request's last report. After an error the child is gone.
  absl::StatusOr<pb::ChildReport> Ask(const pb::ChildRequest& request, LiveAttempt& attempt) {
    RETURN_IF_ERROR(EnsureChild());
    const absl::Cleanup release = [this, pid = child_->pid()] { memory_->Release(pid); };
    // If the child is dead or frozen, Supervise has the better explanation.
    child_->Send(request).IgnoreError();
    absl::StatusOr<pb::ChildReport> report = Supervise(attempt);
    const std::string record = report.ok() ? "" : child_->GiveUp();
    log_ = child_->TakeLog();
    if (!report.ok()) child_.reset();
    if (record.empty()) return report;
    return Unavailable("{}.\n{}", Message(report.status()), record);
  }

  absl::StatusOr<pb::ChildReport> Supervise(LiveAttempt& attempt) {
    absl::Duration checked_at = Uptime();
    absl::Duration stalled = -kTimeToStart;
    std::optional<uint64_t> steps;
    while (true) {
      ASSIGN_OR_RETURN(auto report, child_->Listen(kCheckInterval, attempt.kill_fd()));
      if (report && !report->has_progress()) return *std::move(report);
      if (report) {
        attempt.set_progress(report->progress());
        if (report->progress().steps() != steps) stalled = absl::ZeroDuration();
        steps = report->progress().steps();
      }
      RETURN_IF_ERROR(attempt.CheckAlive());
      if (Uptime() - checked_at < kCheckInterval) continue;

      if (stalled > attempt.timeout()) {
        return Unavailable("the task made no progress for {} (--task-timeout)",
                           absl::FormatDuration(attempt.timeout()));
      }
      // A longer gap means that we were suspended, and the child perhaps with us.
      stalled += std::min(Uptime() - checked_at, 10 * kCheckInterval);
      checked_at = Uptime();
      RETURN_IF_ERROR(memory_->Charge(child_->pid(), MeasureMemory(child_->pid())));
    }
  }

  const std::shared_ptr<MemoryPool> memory_;
  const std::vector<std::string> passed_variables_;
  std::unique_ptr<Child> child_;
  std::string log_;
};

}  // namespace

std::unique_ptr<Runner> MakeChildRunner(std::shared_ptr<MemoryPool> memory,
                                        std::vector<std::string> passed_variables) {
  return std::make_unique<ChildRunner>(std::move(memory), std::move(passed_variables));
}

}  // namespace millrace
