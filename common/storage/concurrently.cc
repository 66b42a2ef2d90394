#include "common/storage/concurrently.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

namespace millrace {

absl::Status ForEachConcurrently(size_t count, const std::function<absl::Status(size_t)>& work,
                                 size_t max_threads) {
  std::vector<absl::Status> outcomes(count);
  std::atomic<size_t> next = 0;
  const auto take_turns = [&] {
    for (size_t i = next++; i < count; i = next++) {
      outcomes[i] = work(i);
      if (!outcomes[i].ok()) next = count;
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t i = 1; i < std::min(count, max_threads); ++i) threads.emplace_back(take_turns);
    take_turns();
  }
  const auto failure = std::ranges::find_if_not(outcomes, &absl::Status::ok);
  return failure == outcomes.end() ? absl::OkStatus() : *failure;
}

}  // namespace millrace
