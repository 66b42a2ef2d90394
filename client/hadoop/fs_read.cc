// The commands of `hadoop fs` that only look.

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "client/hadoop/bare_paths.h"
#include "client/hadoop/fs_commands.h"
#include "common/storage/operations.h"
#include "common/text.h"
#include "worker/engine/input/decode.h"

namespace millrace::hadoop {
namespace {

constexpr uint64_t kExcerptSize = 1024;

absl::Status Print(std::string_view bytes) {
  if (fwrite(bytes.data(), 1, bytes.size(), stdout) == bytes.size()) return absl::OkStatus();
  return SystemError("cannot write to standard output");
}

// A script needs the name's own bytes, and a terminal must not be given them.
void PrintRow(const FsCall& call, const std::string& columns, const FileInfo& file,
              const std::string& typed) {
  const std::string row = columns + AsTyped(file.path, typed, call.default_fs);
  Print((isatty(STDOUT_FILENO) ? Printable(row) : row) + "\n").IgnoreError();
}

std::string Size(const FsCall& call, uint64_t bytes) {
  if (!call.Has("-h") || bytes < 1024) return std::to_string(bytes);
  const int power = (std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.1f} {}", std::ldexp(bytes, -10 * power), "KMGTPE"[power - 1]);
}

std::string LongColumns(const FsCall& call, const FileInfo& file) {
  const auto or_dash = [](const std::string& name) { return name.empty() ? "-" : name; };
  return fmt::format("{} {:>3} {} {} {:>10} {} ", FormatPermissions(file),
                     file.is_folder ? "-" : std::to_string(std::max(file.replicas, 1U)),
                     or_dash(file.owner), or_dash(file.group),
                     Size(call, file.is_folder ? 0 : file.size),
                     absl::FormatTime("%F %R", file.modified, absl::LocalTimeZone()));
}

void Order(const FsCall& call, std::vector<FileInfo>& files) {
  if (call.Has("-t")) {
    std::ranges::stable_sort(files, std::greater(), &FileInfo::modified);
  } else if (call.Has("-S")) {
    std::ranges::stable_sort(files, std::greater(), &FileInfo::size);
  }
  if (call.Has("-r")) std::ranges::reverse(files);
}

absl::Status PrintRange(const FileInfo& file, uint64_t begin, uint64_t end,
                        Compression compression) {
  if (file.is_folder) return Invalid("`{}': Is a directory", file.path);
  if (begin == end) return absl::OkStatus();
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(file.path));
  ASSIGN_OR_RETURN(std::unique_ptr<Reader> reader,
                   storage->Open(file.path, {begin, end, end, file.version}));
  if (compression != Compression::kNone)
    reader = Decompress(std::move(reader), compression, file.path);
  std::vector<char> buffer(1 << 20);
  while (true) {
    ASSIGN_OR_RETURN(const size_t size, reader->Read(buffer));
    if (size == 0) return absl::OkStatus();
    RETURN_IF_ERROR(Print({buffer.data(), size}));
  }
}

// Goes on past an error, and returns the first.
absl::Status ForEachMatch(const FsCall& call, const std::string& path,
                          const std::function<absl::Status(const FileInfo&)>& visit) {
  ASSIGN_OR_RETURN(const std::vector<FileInfo> matches, call.Match(path));
  absl::Status status;
  for (const FileInfo& match : matches) status.Update(visit(match));
  return status;
}

}  // namespace

absl::Status List(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [&](const FileInfo& match) -> absl::Status {
    std::vector<FileInfo> files = {match};
    if (match.is_folder && !call.Has("-d")) {
      ASSIGN_OR_RETURN(files, ListFiles(match.path, call.Has("-R")));
      if (!files.empty() && !call.Has("-R") && !call.Has("-C"))
        fmt::print("Found {} items\n", files.size());
    }
    Order(call, files);
    for (const FileInfo& file : files)
      PrintRow(call, call.Has("-C") ? "" : LongColumns(call, file), file, path);
    return absl::OkStatus();
  });
}

absl::Status DiskUsage(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [&](const FileInfo& match) -> absl::Status {
    std::vector<FileInfo> items = {match};
    if (!call.Has("-s")) {
      ASSIGN_OR_RETURN(items, ListFiles(match.path, false));
    }
    for (const FileInfo& item : items) {
      ASSIGN_OR_RETURN(const std::vector<FileInfo> files, ListFiles(item.path, true));
      uint64_t size = 0;
      uint64_t with_replicas = 0;
      for (const FileInfo& file : files) {
        size += file.size;
        with_replicas += file.size * std::max(file.replicas, 1U);
      }
      PrintRow(call, fmt::format("{}  {}  ", Size(call, size), Size(call, with_replicas)), item,
               path);
    }
    return absl::OkStatus();
  });
}

absl::Status Count(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [&](const FileInfo& match) -> absl::Status {
    ASSIGN_OR_RETURN(const std::vector<FileInfo> all, ListFiles(match.path, true));
    const size_t folders = std::ranges::count(all, true, &FileInfo::is_folder);
    uint64_t size = 0;
    for (const FileInfo& file : all) size += file.size;
    PrintRow(
        call,
        fmt::format("{:12} {:12} {:18} ", folders + match.is_folder, all.size() - folders, size),
        match, path);
    return absl::OkStatus();
  });
}

absl::Status Test(const FsCall& call, const std::string& path) {
  const absl::Status no = absl::FailedPreconditionError("");
  const absl::Status status = ForEachMatch(call, path, [&](const FileInfo& file) {
    const bool fails = (call.Has("-d") && !file.is_folder) || (call.Has("-f") && file.is_folder) ||
                       (call.Has("-s") && file.size == 0) || (call.Has("-z") && file.size != 0);
    return fails ? no : absl::OkStatus();
  });
  return absl::IsNotFound(status) ? no : status;
}

absl::Status Cat(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [](const FileInfo& file) {
    return PrintRange(file, 0, file.size, Compression::kNone);
  });
}

absl::Status Text(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [](const FileInfo& file) {
    RETURN_IF_ERROR(CheckFormatByName(file.path));
    return PrintRange(file, 0, file.size, CompressionOf(file.path));
  });
}

absl::Status Head(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [](const FileInfo& file) {
    return PrintRange(file, 0, std::min(file.size, kExcerptSize), Compression::kNone);
  });
}

absl::Status Tail(const FsCall& call, const std::string& path) {
  return ForEachMatch(call, path, [](const FileInfo& file) {
    return PrintRange(file, file.size - std::min(file.size, kExcerptSize), file.size,
                      Compression::kNone);
  });
}

}  // namespace millrace::hadoop
