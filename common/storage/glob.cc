#include "common/storage/glob.h"

#include <algorithm>
#include <filesystem>
#include <map>
#include <optional>

#include "common/storage/path.h"

namespace millrace {
namespace {

constexpr size_t kMaxAlternatives = 10'000;
constexpr size_t kNone = std::string_view::npos;

bool IsPattern(std::string_view text) { return text.find_first_of("*?[{\\") != kNone; }

// Byte order is also the order of UTF-8 characters, so they need no decoding.
std::string_view TakeCharacter(std::string_view& text) {
  size_t size = 1;
  if (static_cast<unsigned char>(text[0]) >= 0xC0) {
    while (size < text.size() && (text[size] & 0xC0) == 0x80) ++size;
  }
  return std::exchange(text, text.substr(size)).substr(0, size);
}

std::string_view TakeLiteral(std::string_view& pattern) {
  if (pattern.size() > 1 && pattern[0] == '\\') pattern.remove_prefix(1);
  return TakeCharacter(pattern);
}

// Takes a [...] from the pattern and tests the character against it, unless it is unclosed.
std::optional<bool> TakeClass(std::string_view& pattern, std::string_view character) {
  std::string_view rest = pattern.substr(1);
  const bool negated = rest.starts_with('!') || rest.starts_with('^');
  rest.remove_prefix(negated ? 1 : 0);
  for (bool found = false; !rest.empty();) {
    const std::string_view low = TakeLiteral(rest);
    std::string_view high = low;
    if (rest.size() > 1 && rest[0] == '-' && rest[1] != ']') {
      rest.remove_prefix(1);
      high = TakeLiteral(rest);
    }
    found |= low <= character && character <= high;
    if (rest.starts_with(']')) {
      pattern = rest.substr(1);
      return found != negated;
    }
  }
  return std::nullopt;
}

// Takes one character from the name, and what stands for one from the pattern.
bool TakeMatch(std::string_view& pattern, std::string_view& name) {
  const std::string_view character = TakeCharacter(name);
  if (pattern[0] == '[') {
    if (const auto found = TakeClass(pattern, character)) return *found;
  }
  const bool any = pattern[0] == '?';
  return TakeLiteral(pattern) == character || any;
}

// The positions of the first outermost {, of its own commas and of its }. Empty if there is none.
std::vector<size_t> FindBraces(std::string_view pattern) {
  std::vector<size_t> marks;
  for (size_t i = 0, depth = 0; i < pattern.size(); ++i) {
    const char c = pattern[i];
    if (c == '\\') ++i;
    if (c == '{') ++depth;
    if (depth == 1 && (c == '{' || c == ',' || c == '}')) marks.push_back(i);
    if (c == '}' && depth == 1) return marks;
    if (c == '}' && depth > 1) --depth;
  }
  return {};
}

absl::StatusOr<std::vector<std::string>> ExpandBraces(const std::string& whole) {
  std::vector<std::string> expanded;
  for (std::vector<std::string> pending = {whole}; !pending.empty();) {
    const std::string pattern = std::move(pending.back());
    pending.pop_back();
    const std::vector<size_t> marks = FindBraces(pattern);
    if (marks.empty()) expanded.push_back(pattern);
    for (size_t i = 1; i < marks.size(); ++i) {
      pending.push_back(pattern.substr(0, marks.front()) +
                        pattern.substr(marks[i - 1] + 1, marks[i] - marks[i - 1] - 1) +
                        pattern.substr(marks.back() + 1));
      if (expanded.size() + pending.size() > kMaxAlternatives) {
        return Invalid("{} has over {} alternatives; use wildcards", whole, kMaxAlternatives);
      }
    }
  }
  return expanded;
}

// Follows brace-free patterns down from a folder, listing each folder once.
class Search {
 public:
  Search(Storage& storage, HiddenNames hidden) : storage_(storage), hidden_(hidden) {}

  absl::StatusOr<std::vector<FileInfo>> Follow(const FileInfo& start, const std::string& pattern) {
    std::vector<FileInfo> found = {start};
    for (const auto& step : std::filesystem::path(pattern).relative_path()) {
      if (step.empty()) continue;
      for (const FileInfo& entry : std::exchange(found, {})) {
        if (entry.is_folder) RETURN_IF_ERROR(Step(entry.path, step, found));
      }
    }
    return found;
  }

 private:
  absl::Status Step(const std::string& folder, const std::string& step,
                    std::vector<FileInfo>& found) {
    if (!IsPattern(step)) {
      ASSIGN_OR_RETURN(auto entry, StatIfExists(storage_, JoinPath(folder, step)));
      if (entry) found.push_back(*std::move(entry));
      return absl::OkStatus();
    }
    if (!listings_.contains(folder)) {
      ASSIGN_OR_RETURN(listings_[folder], storage_.List(folder));
    }
    for (const FileInfo& entry : listings_[folder]) {
      const std::string_view name = BaseName(entry.path);
      if (hidden_ == HiddenNames::kSkip && IsHidden(name)) continue;
      if (MatchesWildcards(step, name)) found.push_back(entry);
    }
    return absl::OkStatus();
  }

  Storage& storage_;
  const HiddenNames hidden_;
  std::map<std::string, std::vector<FileInfo>> listings_;
};

// The path itself, or else the nearest of its parents, for as long as patterns are dropped.
absl::StatusOr<FileInfo> LiteralStart(Storage& storage, std::string path) {
  for (;; path = ParentOf(path)) {
    absl::StatusOr<FileInfo> found = storage.Stat(path);
    // A pattern may be too long for a name, or hold characters that the store forbids.
    const bool missing =
        absl::IsNotFound(found.status()) || absl::IsInvalidArgument(found.status());
    if (!missing || !IsPattern(SplitPath(path).path)) return found;
  }
}

}  // namespace

bool MatchesWildcards(std::string_view pattern, std::string_view name) {
  // On a mismatch only the last * need take more, so the time is at most quadratic.
  std::optional<std::string_view> after_star;
  std::string_view name_at_star;
  while (!name.empty()) {
    if (pattern.starts_with('*')) {
      after_star = pattern = pattern.substr(1);
      name_at_star = name;
    } else if (pattern.empty() || !TakeMatch(pattern, name)) {
      if (!after_star) return false;
      TakeCharacter(name_at_star);
      pattern = *after_star;
      name = name_at_star;
    }
  }
  return pattern.find_first_not_of('*') == kNone;
}

absl::StatusOr<std::vector<FileInfo>> Glob(const std::string& path, HiddenNames hidden) {
  ASSIGN_OR_RETURN(Storage* const storage, StorageFor(path));
  absl::Status no_match = absl::NotFoundError(fmt::format(
      "{} {}", path, IsPattern(SplitPath(path).path) ? "matches no file" : "does not exist"));
  const absl::StatusOr<FileInfo> start = LiteralStart(*storage, path);
  if (!start.ok()) return absl::IsNotFound(start.status()) ? no_match : start.status();

  ASSIGN_OR_RETURN(const auto patterns, ExpandBraces(path.substr(start->path.size())));
  Search search(*storage, hidden);
  std::vector<FileInfo> matches;
  for (const std::string& pattern : patterns) {
    ASSIGN_OR_RETURN(auto found, search.Follow(*start, pattern));
    std::ranges::move(found, std::back_inserter(matches));
  }
  if (matches.empty()) return no_match;
  std::ranges::sort(matches, {}, &FileInfo::path);
  matches.erase(std::ranges::unique(matches, {}, &FileInfo::path).begin(), matches.end());
  return matches;
}

}  // namespace millrace
