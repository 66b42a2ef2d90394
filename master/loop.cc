#include "master/loop.h"

#include <absl/time/clock.h>
#include <glog/logging.h>

#include <cstdlib>

#include "common/program.h"
#include "common/text.h"
#include "master/chores.h"
#include "master/report/job_report.h"

namespace millrace {
namespace {

// To go on would be to act on decisions that a restart would not know of.
void ExitUnlessJournalled(const absl::Status& status) {
  if (status.ok()) return;
  PrintError(Unavailable("{}; mend that and start the master again, and its jobs will go on",
                         Message(status)));
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Loop>> Loop::Start(Journal& journal, Millis worker_timeout) {
  std::unique_ptr<Loop> loop(new Loop(journal, worker_timeout));
  ASSIGN_OR_RETURN(const std::vector<std::string> unfinished, journal.Unfinished());
  for (const std::string& job_id : unfinished) {
    ASSIGN_OR_RETURN(const pb::Changes history, journal.ReadChanges(job_id));
    loop->With([&](Scheduler& scheduler, Millis) { scheduler.Recover(job_id, history); });
    LOG(INFO) << "taking up " << job_id << " again";
  }
  loop->thread_ = std::thread(&Loop::Turn, loop.get());
  return loop;
}

Loop::Loop(Journal& journal, Millis worker_timeout)
    : journal_(journal),
      started_at_(absl::ToUnixMillis(absl::Now())),
      started_(std::chrono::steady_clock::now()),
      scheduler_(journal.incarnation(), worker_timeout, started_at_) {}

Loop::~Loop() { Stop(); }

Millis Loop::Now() const {
  return started_at_ + (std::chrono::steady_clock::now() - started_) / std::chrono::milliseconds(1);
}

bool Loop::Await(absl::FunctionRef<bool(const Scheduler&)> holds, absl::Duration timeout) {
  const absl::MutexLock lock(&mutex_);
  const auto over = [&] { return stopped_ || holds(scheduler_); };
  mutex_.AwaitWithTimeout(absl::Condition(&over), timeout);
  return holds(scheduler_);
}

absl::Status Loop::Sync() {
  {
    const absl::MutexLock lock(&mutex_);
    const uint64_t needed = taken_ + scheduler_.has_effects();
    const auto over = [&] { return stopped_ || journalled_ >= needed; };
    mutex_.Await(absl::Condition(&over));
    if (journalled_ < needed) return Unavailable("the master is stopping");
  }
  ExitUnlessJournalled(journal_.Sync());
  return absl::OkStatus();
}

StreamId Loop::Connect(Outbox& outbox, std::function<void()> hang_up) {
  const absl::MutexLock lock(&mutex_);
  streams_[++last_stream_] = {&outbox, std::move(hang_up)};
  return last_stream_;
}

void Loop::Disconnect(StreamId stream) {
  const absl::MutexLock lock(&mutex_);
  streams_.erase(stream);
  scheduler_.HangUp(stream, Now());
}

void Loop::Stop() {
  {
    const absl::MutexLock lock(&mutex_);
    stopped_ = true;
  }
  if (thread_.joinable()) thread_.join();
}

bool Loop::stopped() const {
  const absl::MutexLock lock(&mutex_);
  return stopped_;
}

void Loop::Turn() {
  Effects effects;
  std::vector<Journal::Summary> finished;
  while (TakeEffects(effects, finished)) {
    ExitUnlessJournalled(journal_.Write(effects.changes, finished));
    Perform(std::exchange(effects, {}));
    for (const Journal::Summary& summary : std::exchange(finished, {})) {
      const pb::JobStatus& job = summary.brief;
      LOG(INFO) << job.id() << " (" << PrintableLine(job.job())
                << "): " << pb::JobStatus::State_Name(job.state()) << " " << job.diagnosis();
    }
  }
  chores_.clear();
}

bool Loop::TakeEffects(Effects& effects, std::vector<Journal::Summary>& finished) {
  const absl::MutexLock lock(&mutex_);
  const auto woken = [&] { return stopped_ || scheduler_.has_effects(); };
  do {
    mutex_.AwaitWithTimeout(absl::Condition(&woken), absl::Milliseconds(next_tick_at_ - Now()));
    if (const Millis now = Now(); now >= next_tick_at_) {
      scheduler_.Tick(now);
      next_tick_at_ = now + Scheduler::kTickInterval;
    }
  } while (!woken());
  if (stopped_) return false;

  ++taken_;
  effects = scheduler_.TakeEffects();
  for (const std::string& job_id : effects.finished_jobs) {
    const pb::JobStatus status = ReportJob(scheduler_, *scheduler_.FindJob(job_id), Now());
    finished.push_back({status, InBrief(status)});
  }
  return true;
}

void Loop::Perform(Effects effects) {
  {
    const absl::MutexLock lock(&mutex_);
    ++journalled_;
    for (Effects::Message& message : effects.messages) {
      const auto stream = streams_.find(message.stream);
      if (stream != streams_.end()) stream->second.outbox->Put(std::move(message.content));
    }
    for (const StreamId id : effects.hang_ups) {
      if (const auto stream = streams_.find(id); stream != streams_.end()) stream->second.hang_up();
    }
    for (const std::string& job_id : effects.finished_jobs) scheduler_.Release(job_id);
  }
  chores_.remove_if([](const std::future<void>& chore) {
    return chore.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  });
  for (Chore& chore : effects.chores) {
    chores_.push_back(std::async(std::launch::async, &Loop::RunChore, this, std::move(chore)));
  }
  for (const std::string& line : effects.news) LOG(INFO) << PrintableLine(line);
}

void Loop::RunChore(const Chore& chore) {
  if (chore.kind == Chore::Kind::kCommit || chore.kind == Chore::Kind::kAbort) {
    ExitUnlessJournalled(journal_.Sync());
  }
  absl::StatusOr<pb::Change> outcome = DoChore(chore);
  With([&](Scheduler& scheduler, Millis now) {
    scheduler.EndChore(chore.job_id, std::move(outcome), now);
  });
}

}  // namespace millrace
