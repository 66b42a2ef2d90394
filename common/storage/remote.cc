#include "common/storage/remote.h"

#include <absl/time/clock.h>

#include <algorithm>
#include <random>

namespace millrace {
namespace {

constexpr int kMaxTries = 11;
constexpr int kTriesAtFirstContact = 4;
// Bounds the tries that each end in a time-out.
constexpr absl::Duration kMaxTime = absl::Minutes(2);

}  // namespace

bool Backoff::Wait() {
  if (tries_ == 1) first_failure_ = absl::Now();
  if (tries_ == kMaxTries || absl::Now() - first_failure_ > kMaxTime) return false;
  // Tasks that were throttled together should not return together.
  std::random_device random;
  const double jitter = std::uniform_real_distribution(0.75, 1.25)(random);
  absl::SleepFor(std::min(absl::Milliseconds(25 << tries_), absl::Seconds(5)) * jitter);
  ++tries_;
  return true;
}

std::shared_ptr<HttpClient> Remote::Borrow() {
  const absl::MutexLock lock(&mutex_);
  if (idle_.empty()) idle_.push_back(std::make_unique<HttpClient>());
  HttpClient* const client = idle_.back().release();
  idle_.pop_back();
  return {client, [this](HttpClient* dropped) {
            const absl::MutexLock lock(&mutex_);
            idle_.emplace_back(dropped);
          }};
}

absl::StatusOr<HttpResponse> Remote::Fetch(HttpRequest request) {
  absl::StatusOr<HttpResponse> response = Borrow()->Fetch(std::move(request));
  if (response.ok()) has_answered_ = true;
  return response;
}

absl::StatusOr<HttpResponse> Remote::Retrying(
    const std::function<absl::StatusOr<HttpResponse>()>& attempt) {
  for (Backoff backoff;;) {
    absl::StatusOr<HttpResponse> outcome = attempt();
    if (!absl::IsUnavailable(outcome.status()) ||
        (!has_answered_ && backoff.tries() == kTriesAtFirstContact) || !backoff.Wait()) {
      return outcome;
    }
  }
}

absl::Status About(std::string_view path, const absl::Status& failure) {
  return {failure.code(), fmt::format("{}: {}", path, Message(failure))};
}

}  // namespace millrace
