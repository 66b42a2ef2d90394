// Talking to a store's server: connections that are kept, and failures that are retried.
#pragma once

#include <absl/base/thread_annotations.h>
#include <absl/synchronization/mutex.h>

#include <atomic>
#include <functional>
#include <memory>
#include <vector>

#include "common/http/client.h"

namespace millrace {

// Pauses between the tries of one thing. They double from 50 ms, and add up to about 20 s.
class Backoff {
 public:
  // Pauses and returns true, or returns false if it is time to give up.
  bool Wait();
  int tries() const { return tries_; }

 private:
  int tries_ = 1;
  absl::Time first_failure_;
};

// Safe to call from any thread.
class Remote {
 public:
  // A client for the caller alone. When it is dropped, it is kept for the next.
  std::shared_ptr<HttpClient> Borrow();

  // One try.
  absl::StatusOr<HttpResponse> Fetch(HttpRequest request);

  // Calls `attempt` again for as long as it gives kUnavailable, within Backoff's bounds. A server
  // that has never answered gets only a few tries, since its address is probably wrong.
  absl::StatusOr<HttpResponse> Retrying(
      const std::function<absl::StatusOr<HttpResponse>()>& attempt);

  bool has_answered() const { return has_answered_; }

 private:
  std::atomic<bool> has_answered_ = false;
  absl::Mutex mutex_;
  std::vector<std::unique_ptr<HttpClient>> idle_ ABSL_GUARDED_BY(mutex_);
};

// A server's overload or its own fault, which may pass.
inline bool IsPassing(const HttpResponse& response) {
  return response.code == 408 || response.code == 429 ||
         (response.code >= 500 && response.code != 501);
}

// The same failure, with the path that it concerns before its message.
absl::Status About(std::string_view path, const absl::Status& failure);

}  // namespace millrace
