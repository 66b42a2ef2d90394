// Merges sorted runs.
//
// It takes a window of records from each run, and sorts together all those that no unread record
// can come before. On a batch that fits the cache, vqsort beats a loser tree's unpredictable
// compares, and the cost hardly grows with the number of runs.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/status.h"
#include "worker/engine/meter.h"
#include "worker/engine/run.h"
#include "worker/engine/sort.h"

namespace millrace {

class Merger {
 public:
  // Equal records come out in the order of `runs`, whose bytes must outlive the merger.
  Merger(std::span<const std::string_view> runs, const Layout& layout);

  // The next records in order, or none at the end. They last as abi::Batch says.
  absl::StatusOr<Records> Next();
  // Writes all that is left as one run.
  absl::StatusOr<Extent> WriteRun(RunWriter& writer, Meter& meter);

  // Which of `runs` caused an error, if one did.
  std::optional<size_t> corrupt_run() const { return corrupt_run_; }
  uint64_t bytes_read() const { return bytes_read_; }

 private:
  struct Source {
    size_t run;
    std::string_view unread;
    std::vector<const char*> records;  // Read, and from `taken` on not yet merged.
    size_t taken = 0;

    Records waiting() { return Records(records).subspan(taken); }
  };

  // What one run gives to a batch: the first `size` records of its window.
  struct Share {
    Source* source;
    Records window;
    size_t size;
  };

  absl::Status Fill(Source& source, size_t window);
  void FindShares(size_t window, const Source* limiter, std::string_view limit);

  const Layout layout_;
  Sorter sorter_;
  std::vector<Source> sources_;
  std::vector<Share> shares_;
  std::vector<const char*> batch_;
  std::vector<uint64_t> scratch_;
  uint64_t bytes_read_ = 0;
  uint64_t records_read_ = 0;
  std::optional<size_t> corrupt_run_;
};

}  // namespace millrace
