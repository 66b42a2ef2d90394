#include "common/input_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <array>

#include "common/encoding.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;

constexpr size_t kMaxDelimiterSize = 1024;

struct Format {
  std::string_view name;
  std::string_view ending;
  std::string_view mark;  // How its files start, if no text would.
  Compression compression = Compression::kNone;
};

// Those with no Compression are refused.
constexpr Format kFormats[] = {
    {"gzip", ".gz", "\x1F\x8B\x08", Compression::kGzip},
    {"zlib", ".deflate", "", Compression::kDeflate},
    {"bzip2", ".bz2",
     "BZh9"
     "1AY&SY",
     Compression::kBzip2},
    {"zstd", ".zst", "\x28\xB5\x2F\xFD", Compression::kZstd},
    {"Snappy", ".snappy", "\xFF\x06\0\0sNaPpY"sv},
    {"LZ4", ".lz4", "\x04\x22\x4D\x18"},
    {"LZO", ".lzo", "\x89LZO\0"sv},
    {"xz", ".xz", "\xFD\x37zXZ\0"sv},
    {"7-Zip", ".7z", "7z\xBC\xAF\x27\x1C"},
    {"zip", ".zip", "PK\x03\x04"},
    {"Excel", ".xlsx", ""},
    {"Excel", ".xls", "\xD0\xCF\x11\xE0"},
    {"tar", ".tar", ""},
    {"tar", ".tar.gz", ""},
    {"tar", ".tar.bz2", ""},
    {"tar", ".tar.zst", ""},
    {"tar", ".tgz", ""},
    {"SequenceFile", "", "SEQ\x06"},
    {"Parquet", ".parquet", "PAR1\x15"},
    {"ORC", ".orc", "ORC\x11"},
    {"ORC", "", "ORC\0"sv},
    {"Avro", ".avro", "Obj\x01"},
};

absl::string_view ToAbsl(std::string_view text) { return {text.data(), text.size()}; }

bool HasEnding(std::string_view path, const Format& format) {
  return !format.ending.empty() && absl::EndsWithIgnoreCase(ToAbsl(path), ToAbsl(format.ending));
}

absl::Status Unreadable(std::string_view path, const Format& format) {
  return Invalid("{} is in {} format, which Millrace does not read: unpack it or save it as text",
                 path, format.name);
}

// Two matches of such a delimiter can overlap, and which one counts depends on all that came
// before.
bool OverlapsItself(std::string_view delimiter) {
  for (size_t size = 1; size < delimiter.size(); ++size) {
    if (delimiter.ends_with(delimiter.substr(0, size))) return true;
  }
  return false;
}

// Whether line ends are the ASCII bytes, and each line can be converted without those before it.
bool ConvertsByLine(const std::string& encoding) {
  for (const char* stateful : {"2022", "UTF-7", "UTF7"}) {
    if (absl::StrContains(absl::AsciiStrToUpper(encoding), stateful)) return false;
  }
  absl::StatusOr<Utf8Converter> converter = Utf8Converter::From(encoding);
  constexpr std::string_view kSample = "ab\r\n";
  std::string_view input = kSample;
  std::array<char, 16> converted{};
  std::span<char> room(converted.data(), converted.size() - 1);
  return converter.ok() && converter->Convert(input, room) && converted.data() == kSample;
}

}  // namespace

Compression CompressionOf(std::string_view path) {
  for (const Format& format : kFormats) {
    if (HasEnding(path, format)) return format.compression;
  }
  return Compression::kNone;
}

bool CanCut(std::string_view path, const pb::InputOptions& options) {
  if (CompressionOf(path) != Compression::kNone || options.multiline()) return false;
  if (options.encoding().empty()) return !OverlapsItself(options.record_delimiter());
  return options.record_delimiter().empty() && ConvertsByLine(options.encoding());
}

absl::Status CheckInputOptions(const pb::InputOptions& options) {
  if (options.record_delimiter().size() > kMaxDelimiterSize) {
    return Invalid("--record-delimiter is longer than {} bytes", kMaxDelimiterSize);
  }
  if (options.separator().size() > 1) return Invalid("--separator must be one ASCII character");
  const std::string& mark = options.decimal_mark();
  if (!mark.empty() && mark != "." && mark != ",") {
    return Invalid("--decimal-mark must be a point or a comma");
  }
  if (options.encoding().empty()) return absl::OkStatus();
  return Utf8Converter::From(options.encoding()).status();
}

absl::Status CheckFormatByName(std::string_view path) {
  for (const Format& format : kFormats) {
    if (format.compression == Compression::kNone && HasEnding(path, format)) {
      return Unreadable(path, format);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckFormatByContent(std::string_view path, std::string_view first_bytes) {
  std::string start(first_bytes.substr(0, kFormatMarkSize));
  if (start.starts_with("BZh") && start.size() > 3) start[3] = '9';  // Its block size, 1 to 9.
  for (const Format& format : kFormats) {
    if (format.mark.empty() || !start.starts_with(format.mark)) continue;
    if (format.compression == Compression::kNone) return Unreadable(path, format);
    if (format.compression == CompressionOf(path)) break;
    return Invalid("{} is compressed with {}: give it a name that ends in {}", path, format.name,
                   format.ending);
  }
  return absl::OkStatus();
}

}  // namespace millrace
