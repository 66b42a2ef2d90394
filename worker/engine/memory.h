// Memory that comes straight from the kernel.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "common/file.h"
#include "common/status.h"

namespace millrace {

class Mapping {
 public:
  // Zeroed, in huge pages where it can be. Only what is touched takes up memory.
  static absl::StatusOr<Mapping> Anonymous(size_t size);
  // A read-only view of part of a file, which lives in the page cache and so outside any budget.
  static absl::StatusOr<Mapping> Of(const File& file, uint64_t offset, size_t size);

  Mapping() = default;
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(pages_, other.pages_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  std::span<char> bytes() const { return bytes_; }
  std::string_view view() const { return {bytes_.data(), bytes_.size()}; }

  // Anonymous only: gives back the memory from `offset` on, which then reads as zeros.
  void Release(size_t offset) const;

 private:
  std::span<char> pages_;
  std::span<char> bytes_;
};

}  // namespace millrace
