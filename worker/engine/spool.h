// A buffer that is filled in place and written out in large, aligned pieces, which lets the kernel
// keep the file in large pages.
#pragma once

#include <mr/abi.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "common/status.h"

namespace millrace {

class Spool {
 public:
  using Sink = std::function<absl::Status(std::string_view)>;

  explicit Spool(Sink sink) : sink_(std::move(sink)) {}

  // Write at window().at, and move it on.
  mr::abi::Window& window() { return window_; }
  // Makes the window at least this large.
  absl::Status Reserve(size_t size);
  absl::Status Flush() { return WriteOut(buffered()); }

  // All that has been put in the window.
  uint64_t size() const { return written_ + buffered(); }

 private:
  size_t buffered() const { return window_.at - buffer_.get(); }
  absl::Status WriteOut(size_t size);

  Sink sink_;
  std::unique_ptr<char[]> buffer_;
  mr::abi::Window window_;
  uint64_t written_ = 0;
};

}  // namespace millrace
