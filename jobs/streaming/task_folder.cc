#include "jobs/streaming/task_folder.h"

#include <mr/input.h>
#include <mr/task.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "jobs/streaming/concat.h"

namespace millrace::streaming {
namespace {

namespace fs = std::filesystem;

// Larger files are linked. Python and others seek a script's modules beside what a link leads to.
constexpr uintmax_t kMaxCopiedSize = 1 << 20;
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kScriptEndings[] = {".awk", ".bash", ".pl",  ".py",
                                               ".R",   ".rb",   ".sed", ".sh"};

// Makes the folders above it.
fs::path PlaceFor(const fs::path& relative) {
  if (relative.is_absolute() || std::ranges::count(relative, "..") > 0) {
    mr::Fail(Concat("a shipped file cannot be called ", relative.string()));
  }
  fs::path place = mr::Task().scratch_folder / relative;
  fs::create_directories(place.parent_path());
  return place;
}

std::string ReadStart(const fs::path& path, uintmax_t size) {
  std::string content(std::min(size, fs::file_size(path)), '\0');
  if (!std::ifstream(path, std::ios::binary).read(content.data(), content.size())) {
    mr::FailAttempt("cannot read " + path.string());
  }
  return content;
}

// `text` without what a Windows editor adds to a script.
std::string WithUnixLineEnds(std::string_view text) {
  std::string mended;
  const size_t first_end = text.find('\n');
  const bool from_windows = first_end != text.npos && text.substr(0, first_end).ends_with('\r');
  for (size_t i = 0; i < text.size(); ++i) {
    if (!from_windows || !text.substr(i).starts_with("\r\n")) mended += text[i];
  }
  return mended;
}

// Files of any other kind are data, and stay as they are.
void MendIfScript(const fs::path& path, bool is_program) {
  if (fs::is_symlink(path) || !fs::is_regular_file(path)) return;
  fs::permissions(path, fs::perms::owner_all, fs::perm_options::add);
  if (fs::file_size(path) > kMaxCopiedSize) return;
  const std::string content = ReadStart(path, kMaxCopiedSize);
  const std::string_view text = std::string_view(content).substr(
      content.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  const bool is_script = is_program || text.starts_with("#!") ||
                         std::ranges::count(kScriptEndings, path.extension().string()) > 0;
  if (!is_script || text.find('\0') != text.npos) return;
  const std::string mended = WithUnixLineEnds(text);
  if (mended != content && !(std::ofstream(path, std::ios::binary) << mended << std::flush)) {
    mr::FailAttempt("cannot write " + path.string());
  }
}

void Place(const fs::path& shipped, const fs::path& place) {
  if (fs::file_size(shipped) > kMaxCopiedSize) return fs::create_symlink(shipped, place);
  fs::copy_file(shipped, place);
  MendIfScript(place, false);
}

void Unpack(const std::string& archive, const std::string& folder, Surroundings& surroundings) {
  fs::create_directory(folder);
  const std::vector<std::string> unzip = {"unzip", "-o", archive, "-d", folder};
  const std::vector<std::string> tar = {"tar", "--no-same-owner", "-xvf", archive, "-C", folder};
  // The names that they print count as progress.
  Command(Concat("unpacking of ", fs::path(folder).filename().string(), " by"),
          ReadStart(archive, 2) == "PK" ? unzip : tar, surroundings, [](std::string_view) {})
      .Finish();
}

}  // namespace

std::string TemporaryFolderOfTask() { return Concat(mr::Task().scratch_folder, "/.tmp"); }

void FillTaskFolder(const Assignments& files, const Assignments& archives,
                    Surroundings& surroundings) {
  fs::create_directory(TemporaryFolderOfTask());
  // Archives go first, so that no shipped file can stand in for tar.
  Settings strict = surroundings.settings;
  strict.exit_status_fails = true;
  Surroundings for_unpacking = {strict, surroundings.environment};
  for (const auto& [path, name] : archives) {
    Unpack(mr::SideFile(name, "").path(), PlaceFor(path), for_unpacking);
  }
  for (const auto& [path, name] : files) Place(mr::SideFile(name, "").path(), PlaceFor(path));

  for (const auto* words : {&strict.mapper, &strict.combiner, &strict.reducer}) {
    if (words->empty()) continue;
    const fs::path folder = fs::canonical(mr::Task().scratch_folder);
    const fs::path program = fs::weakly_canonical(folder / words->front());
    if (program.string().starts_with((folder / "").string())) MendIfScript(program, true);
  }
}

}  // namespace millrace::streaming
