#include "client/shipped_file.h"

#include <algorithm>

#include "common/crypto.h"
#include "common/limits.h"
#include "common/storage/storage.h"
#include "common/text.h"

namespace millrace {

absl::Status ReadShippedFile(const std::string& path,
                             const std::function<bool(std::string_view chunk)>& take) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(path));
  ASSIGN_OR_RETURN(const FileInfo file, storage->Stat(path));
  if (file.is_folder) return Invalid("{} is a folder; name one file in it", path);
  if (file.is_special) return Invalid("{} is a pipe or a device; save its data in a file", path);
  if (file.size > limits::kMaxBlobSize) {
    return Invalid("{} has {}, and a shipped file may have {}; give it to the job as an input",
                   path, FormatBytes(file.size), FormatBytes(limits::kMaxBlobSize));
  }
  if (file.size == 0) {
    take("");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const auto reader, storage->Open(path, {0, file.size, file.size, file.version}));
  std::string buffer(std::min(file.size, limits::kBlobChunkSize), '\0');
  while (true) {
    ASSIGN_OR_RETURN(const size_t size, reader->Read(buffer));
    if (size == 0 || !take({buffer.data(), size})) return absl::OkStatus();
  }
}

absl::StatusOr<std::string> DigestShippedFile(const std::string& path) {
  Sha256Stream hash;
  RETURN_IF_ERROR(ReadShippedFile(path, [&](std::string_view chunk) {
    hash.Add(chunk);
    return true;
  }));
  return hash.Finish();
}

}  // namespace millrace
