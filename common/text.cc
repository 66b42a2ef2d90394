#include "common/text.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <google/protobuf/stubs/common.h>

#include <bit>

namespace millrace {
namespace {

// The size of the character that starts `bytes`, or 0 if it is a control character or not UTF-8.
size_t PrintableSize(std::string_view bytes) {
  const auto first = static_cast<unsigned char>(bytes[0]);
  if (first < 0x80) return (first >= ' ' && first != 0x7f) || first == '\t' || first == '\n';
  const std::string_view character = bytes.substr(0, std::countl_one(first));
  const bool valid = google::protobuf::internal::IsStructurallyValidUTF8(
      character.data(), static_cast<int>(character.size()));
  return valid && character >= "\u00a0" ? character.size() : 0;
}

}  // namespace

std::string FormatBytes(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  double size = static_cast<double>(bytes) / 1024;
  const char* unit = "KMGTPE";
  for (; size >= 1023.5; ++unit) size /= 1024;
  return fmt::format("{:.{}f} {}iB", size, size < 9.95 ? 1 : 0, *unit);
}

std::string FormatCount(int64_t count) {
  std::string text = std::to_string(count);
  const int first_digit = count < 0 ? 1 : 0;
  for (auto at = std::ssize(text) - 3; at > first_digit; at -= 3) text.insert(at, ",");
  return text;
}

std::string FormatCount(int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatCount(count), noun, count == 1 ? "" : "s");
}

std::string FormatTimeSpan(absl::Duration duration) {
  const int64_t ms = absl::ToInt64Milliseconds(duration);
  const int64_t seconds = ms / 1000;
  if (ms < 1000) return fmt::format("{} ms", ms);
  if (seconds < 60) return fmt::format("{}.{} s", seconds, ms % 1000 / 100);
  if (seconds < 3600) return fmt::format("{} min {} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {} min", seconds / 3600, seconds / 60 % 60);
}

std::string Printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    if (const size_t size = PrintableSize(bytes)) {
      text += bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else {
      text += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes[0]));
      bytes.remove_prefix(1);
    }
  }
  return text;
}

std::string PrintableLine(std::string_view bytes, size_t limit) {
  const auto continues = [&](size_t at) { return at < bytes.size() && (bytes[at] & 0xc0) == 0x80; };
  for (int extra = 0; extra < 3 && continues(limit); ++extra) ++limit;
  return absl::StrReplaceAll(Printable(bytes.substr(0, limit)), {{"\n", "\\n"}, {"\t", "\\t"}}) +
         (bytes.size() > limit ? "..." : "");
}

}  // namespace millrace
