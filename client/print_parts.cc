#include "client/print_parts.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "common/file.h"

namespace millrace {
namespace {

constexpr size_t kChunkSize = 256 << 10;

// Returns whether to go on to the next.
absl::StatusOr<bool> Print(const std::string& path, const File& out,
                           const std::function<bool()>& stop) {
  ASSIGN_OR_RETURN(const File part, File::Open(path, O_RDONLY));
  const auto buffer = std::make_unique_for_overwrite<char[]>(kChunkSize);
  for (uint64_t offset = 0; !stop();) {
    ASSIGN_OR_RETURN(const size_t size, part.ReadAt(offset, {buffer.get(), kChunkSize}));
    if (size == 0) return true;
    const absl::Status written = out.Write({buffer.get(), size});
    if (!written.ok() && errno == EPIPE) return false;
    RETURN_IF_ERROR(written);
    offset += size;
  }
  return absl::CancelledError("the output was cut short by a signal");
}

}  // namespace

absl::StatusOr<std::vector<std::string>> PrintParts(const std::string& folder,
                                                    const std::function<bool()>& stop) {
  std::vector<std::string> parts;
  std::vector<std::string> others;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    std::string name = entry.path().filename();
    if (name != "_SUCCESS") (name.starts_with("part-") ? parts : others).push_back(std::move(name));
  }
  if (error) return Unavailable("cannot list {}: {}", folder, error.message());
  // part-m-100000 follows part-m-99999.
  std::ranges::sort(parts, {},
                    [](const std::string& name) { return std::pair(name.size(), name); });
  std::ranges::sort(others);

  const File out(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output");
  for (const std::string& name : parts) {
    ASSIGN_OR_RETURN(const bool more, Print(fmt::format("{}/{}", folder, name), out, stop));
    if (!more) break;
  }
  return others;
}

}  // namespace millrace
