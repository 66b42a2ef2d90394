#include "worker/engine/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include "common/text.h"

namespace millrace {
namespace {

constexpr size_t kHugePage = 2 << 20;

size_t PageSize() { return sysconf(_SC_PAGESIZE); }

}  // namespace

absl::StatusOr<Mapping> Mapping::Anonymous(size_t size) {
  void* const start = mmap(nullptr, size + kHugePage, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) {
    return SystemError("cannot reserve {} for buffers; lower --memory", FormatBytes(size));
  }
  Mapping mapping;
  mapping.pages_ = {static_cast<char*>(start), size + kHugePage};
  mapping.bytes_ = mapping.pages_.subspan(-reinterpret_cast<uintptr_t>(start) % kHugePage, size);
  madvise(start, size + kHugePage, MADV_HUGEPAGE);
  madvise(start, size + kHugePage, MADV_DONTDUMP);
  return mapping;
}

absl::StatusOr<Mapping> Mapping::Of(const File& file, uint64_t offset, size_t size) {
  Mapping mapping;
  if (size == 0) return mapping;
  const size_t lead = offset % PageSize();
  void* const start = mmap(nullptr, lead + size, PROT_READ, MAP_SHARED, file.fd(), offset - lead);
  if (start == MAP_FAILED) return SystemError("cannot map {}", file.path());
  mapping.pages_ = {static_cast<char*>(start), lead + size};
  mapping.bytes_ = mapping.pages_.subspan(lead);
  // Reading it in now is faster than faulting, and turns a disk's error into ours, not a signal.
  if (madvise(start, lead + size, MADV_POPULATE_READ) != 0 && errno == EFAULT) {
    return Unavailable("cannot read {}", file.path());
  }
  return mapping;
}

Mapping::~Mapping() {
  if (!pages_.empty()) munmap(pages_.data(), pages_.size());
}

void Mapping::Release(size_t offset) const {
  offset += -offset % PageSize();
  if (offset < bytes_.size()) madvise(&bytes_[offset], bytes_.size() - offset, MADV_DONTNEED);
}

}  // namespace millrace
