#include "worker/agent/session.h"

#include <glog/logging.h>

#include <thread>

#include "common/text.h"

namespace millrace {
namespace {

constexpr absl::Duration kConnectPatience = absl::Milliseconds(500);
constexpr absl::Duration kPauseBetweenStreams = absl::Milliseconds(50);
// How long a draining worker keeps its work for a master that is away.
constexpr absl::Duration kDrainPatience = absl::Seconds(10);

// Trying again cannot help.
bool IsRefusal(const absl::Status& status) {
  return absl::IsUnauthenticated(status) || absl::IsInvalidArgument(status) ||
         absl::IsFailedPrecondition(status);
}

}  // namespace

absl::Status Session::Run(Slots& slots) {
  absl::Status logged;
  absl::Time last_contact = absl::Now();
  do {
    absl::Status status = link_.Connect(kConnectPatience);
    if (status.ok()) {
      status = Converse(slots);
      last_contact = absl::Now();
    } else if (status != logged) {
      LOG_IF(WARNING, !IsRefusal(status)) << Message(status) << "; trying again";
    }
    if (IsRefusal(status)) return status;
    logged = status;
  } while (ShouldRetry(absl::Now() - last_contact));
  return absl::OkStatus();
}

bool Session::ShouldRetry(absl::Duration away) {
  const bool needed = !workload_.empty() && away < kDrainPatience;
  const absl::MutexLock lock(&mutex_);
  mutex_.AwaitWithTimeout(absl::Condition(&stopped_), kPauseBetweenStreams);
  return !stopped_ && (!leaving_ || needed);
}

absl::Status Session::Converse(Slots& slots) {
  const std::unique_ptr<MasterLink::Stream> stream = link_.Attach();
  {
    const absl::MutexLock lock(&mutex_);
    stream_ = stream.get();
    heartbeat_interval_ = absl::InfiniteDuration();
    if (stopped_) stream->Cancel();
  }
  std::thread speaker([&] { Speak(*stream); });
  for (pb::MasterMessage message; stream->Read(message);) {
    for (pb::Command& command : *message.mutable_commands()) Obey(command, slots);
  }
  {
    const absl::MutexLock lock(&mutex_);
    stream_ = nullptr;
    LOG_IF(WARNING, !stopped_) << "lost the master";
  }
  speaker.join();
  return stream->Finish();
}

void Session::Obey(pb::Command& command, Slots& slots) {
  switch (command.kind_case()) {
    case pb::Command::kWelcome: {
      LOG(INFO) << "joined the cluster as " << info_.name();
      const absl::MutexLock lock(&mutex_);
      heartbeat_interval_ = absl::Milliseconds(command.welcome().heartbeat_ms());
      return;
    }
    case pb::Command::kOpenJob:
      return workload_.Open(std::move(*command.mutable_open_job()));
    case pb::Command::kLocateMaps:
      return workload_.Locate(std::move(*command.mutable_locate_maps()));
    case pb::Command::kAssign: {
      const uint64_t id = command.assign().attempt_id();
      absl::StatusOr<Assignment> assignment =
          workload_.Assign(std::move(*command.mutable_assign()));
      if (!assignment.ok()) return Report(EndOf(id, assignment.status()));
      return slots.Add(*std::move(assignment));
    }
    case pb::Command::kKillAttempt:
      return workload_.Kill(command.kill_attempt());
    case pb::Command::kForgetJob:
      return workload_.Forget(command.forget_job());
    case pb::Command::kDrain:
      Drain();
      LOG(INFO) << "draining, as mr-ctl asked";
      return;
    case pb::Command::kDismiss:
      LOG(INFO) << "drained";
      return Stop();
    case pb::Command::KIND_NOT_SET:
      return;
  }
}

void Session::Speak(MasterLink::Stream& stream) {
  Said said;
  pb::WorkerMessage greeting;
  pb::Register& registration = *greeting.mutable_registration();
  *registration.mutable_worker() = info_;
  *registration.mutable_disk() = folders_.MeasureDisk();
  workload_.AddTo(registration);
  {
    const absl::MutexLock lock(&mutex_);
    said.leaving = leaving_;
  }
  registration.set_leaving(said.leaving);
  if (!stream.Write(greeting)) return;

  while (std::optional<pb::WorkerMessage> message = NextMessage(said)) {
    if (message->has_heartbeat()) {
      *message->mutable_heartbeat()->mutable_disk() = folders_.MeasureDisk();
      workload_.AddTo(*message->mutable_heartbeat());
    }
    if (!stream.Write(*message)) {
      if (message->has_ended()) Report(std::move(*message->mutable_ended()));
      return;
    }
    if (message->has_ended()) workload_.Retire(message->ended());
  }
}

std::optional<pb::WorkerMessage> Session::NextMessage(Said& said) {
  const auto welcomed = [&] { return !stream_ || heartbeat_interval_ != absl::InfiniteDuration(); };
  const auto has_news = [&] { return !stream_ || !unsent_.empty() || leaving_ != said.leaving; };
  const absl::MutexLock lock(&mutex_, absl::Condition(&welcomed));
  // The minimum is for a clock that has been set back.
  const absl::Time due = std::min(said.heartbeat_at, absl::Now()) + heartbeat_interval_;
  mutex_.AwaitWithDeadline(absl::Condition(&has_news), due);
  if (!stream_) return std::nullopt;

  pb::WorkerMessage message;
  if (leaving_ != said.leaving) {
    said.leaving = true;
    message.mutable_leave();
  } else if (unsent_.empty() || absl::Now() >= due) {
    said.heartbeat_at = absl::Now();
    message.mutable_heartbeat();
  } else {
    *message.mutable_ended() = std::move(unsent_.front());
    unsent_.pop_front();
  }
  return message;
}

void Session::Report(pb::AttemptEnded ended) {
  LOG_IF(INFO, ended.result().has_failure())
      << "attempt " << ended.attempt_id() << ": " << Printable(ended.result().failure().message());
  const absl::MutexLock lock(&mutex_);
  unsent_.push_back(std::move(ended));
}

void Session::Drain() {
  const absl::MutexLock lock(&mutex_);
  leaving_ = true;
}

void Session::Stop() {
  const absl::MutexLock lock(&mutex_);
  stopped_ = true;
  if (stream_) stream_->Cancel();
}

}  // namespace millrace
