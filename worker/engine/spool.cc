#include "worker/engine/spool.h"

#include <algorithm>
#include <cstring>

namespace millrace {
namespace {

constexpr size_t kPiece = 512 << 10;
constexpr size_t kUsualCapacity = kPiece + (40 << 10);
constexpr size_t kFirstCapacity = 40 << 10;

}  // namespace

absl::Status Spool::Reserve(size_t size) {
  const auto room = [&] { return static_cast<size_t>(window_.end - window_.at); };
  if (room() >= size) return absl::OkStatus();
  RETURN_IF_ERROR(WriteOut(buffered() / kPiece * kPiece));
  if (room() >= size) return absl::OkStatus();

  const size_t kept = buffered();
  const size_t capacity =
      buffer_ ? std::max(kUsualCapacity, kPiece + size) : std::max(kFirstCapacity, size);
  auto larger = std::make_unique_for_overwrite<char[]>(capacity + mr::abi::Window::kSlack);
  window_.at = std::copy_n(buffer_.get(), kept, larger.get());
  window_.end = larger.get() + capacity;
  buffer_ = std::move(larger);
  return absl::OkStatus();
}

absl::Status Spool::WriteOut(size_t size) {
  if (size == 0) return absl::OkStatus();
  RETURN_IF_ERROR(sink_({buffer_.get(), size}));
  written_ += size;
  std::memmove(buffer_.get(), buffer_.get() + size, buffered() - size);
  window_.at -= size;
  return absl::OkStatus();
}

}  // namespace millrace
