// Where a job's Emit writes.
#pragma once

#include <mr/abi.h>

#include "common/status.h"
#include "proto/task.pb.h"

namespace millrace {

// The most that one emitted or written record may take.
inline constexpr size_t kMaxEmittedSize = 256 << 20;

class RecordSink {
 public:
  virtual ~RecordSink() = default;

  mr::abi::Window& window() { return window_; }
  // Takes the window's records, and opens a window of at least `needed` bytes.
  virtual absl::Status Refill(size_t needed) = 0;
  // Takes the last records, and reports.
  virtual absl::Status Finish(pb::TaskResult& result) = 0;

 protected:
  mr::abi::Window window_;
};

}  // namespace millrace
