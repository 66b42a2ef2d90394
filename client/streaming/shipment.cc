#include "client/streaming/shipment.h"

#include <absl/strings/ascii.h>

#include <algorithm>

#include "common/storage/glob.h"
#include "common/storage/operations.h"
#include "common/storage/path.h"
#include "common/text.h"

namespace millrace::streaming {
namespace {

// As in Hadoop, any other file is shipped as it is.
bool IsArchive(const FileInfo& file) {
  constexpr std::string_view kEndings[] = {".zip", ".jar", ".tar", ".tgz", ".tar.gz"};
  const std::string path = absl::AsciiStrToLower(file.path);
  return !file.is_folder &&
         std::ranges::any_of(kEndings, [&](auto end) { return path.ends_with(end); });
}

}  // namespace

absl::Status Shipment::AddFiles(const std::string& item, const std::string& default_fs) {
  return AddMatches(item, default_fs, false);
}

absl::Status Shipment::AddArchives(const std::string& item, const std::string& default_fs) {
  return AddMatches(item, default_fs, true);
}

absl::Status Shipment::AddMatches(const std::string& item, const std::string& default_fs,
                                  bool unpack) {
  const auto [typed, alias] = Cut{"#"}.Apply(item);
  ASSIGN_OR_RETURN(const std::string pattern, QualifyPath(typed, default_fs));
  const absl::StatusOr<std::vector<FileInfo>> matches = Glob(pattern, HiddenNames::kMatch);
  if (!matches.ok()) return Invalid("cannot ship {}: {}", typed, Message(matches.status()));
  for (const FileInfo& file : *matches) {
    const std::string name(alias.empty() ? BaseName(file.path) : alias);
    RETURN_IF_ERROR(unpack && IsArchive(file) ? Assign(archives_, file.path, name)
                                              : Add(file.path, name));
  }
  return absl::OkStatus();
}

absl::Status Shipment::Add(const std::string& source, const std::string& name) {
  ASSIGN_OR_RETURN(const std::vector<FileInfo> files, ListFiles(source, /*recursive=*/true));
  for (const FileInfo& file : files) {
    if (file.is_folder) continue;
    RETURN_IF_ERROR(Assign(files_, file.path, name + file.path.substr(source.size())));
  }
  return absl::OkStatus();
}

absl::Status Shipment::Assign(Assignments& to, const std::string& source,
                              const std::string& place) {
  const auto [known, added] = sources_by_place_.emplace(place, source);
  if (!added && known->second == source) return absl::OkStatus();
  if (!added) {
    return Invalid("{} and {} would both be shipped as {}; rename one, as in PATH#NAME",
                   known->second, source, place);
  }
  // A side file's name is plain text with no slash.
  const bool plain = place.find('/') == std::string::npos && Printable(place) == place;
  const std::string name = plain ? place : fmt::format("#{}", side_files_.size());
  side_files_[name] = source;
  to[place] = name;
  return absl::OkStatus();
}

std::string Shipment::Localize(const std::string& command) const {
  const auto [program, arguments] = Cut{" "}.Apply(command);
  const absl::StatusOr<std::string> path = QualifyPath(program);
  if (program.find('/') == program.npos || !path.ok()) return command;
  for (const auto& [place, source] : sources_by_place_) {
    if (source == *path) return fmt::format("./{}{}", place, command.substr(program.size()));
  }
  return command;
}

}  // namespace millrace::streaming
