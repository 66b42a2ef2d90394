// Parting lines into fields, in every spelling: quotes, padding, and separators of any length.
#pragma once

#include <mr/table/spelling.h>

#include <string>
#include <string_view>
#include <vector>

namespace mr::internal {

// How a file parts its fields.
struct Dialect {
  static constexpr std::string_view kBlanks = " ";

  std::string_view separator = "\t";  // kBlanks stands for any run of spaces and tabs.
  bool quotes = true;                 // Whether RFC 4180 quotes are read.
  bool multiline = false;             // Whether quotes may hold line breaks.

  bool blanks() const { return separator == kBlanks; }
  // Whether `c` is trimmed from a field's ends.
  bool IsPadding(char c) const {
    return (c == ' ' || c == '\t') && (blanks() || c != separator[0]);
  }
};

// The fields of one row.
class Fields {
 public:
  enum class Quoting : uint8_t { kSound, kLeftOpen, kTextAfterQuote };

  // Reads the next line. The fields last until the next call, and no longer than `line`.
  Quoting Read(std::string_view line, const Dialect& dialect);

  // Under `multiline`: the text so far of a row whose quote is still open. Otherwise empty.
  std::string_view unfinished() const { return is_open_ ? lines_ : std::string_view(); }
  void AbandonRow() { is_open_ = false; }

  size_t size() const { return fields_.size(); }
  std::string_view operator[](size_t index) const { return fields_[index]; }
  auto begin() const { return fields_.begin(); }
  auto end() const { return fields_.end(); }

  // How many there are, up to the last that is not empty. None, in an empty row.
  size_t used() const {
    size_t used = size();
    while (used > 0 && fields_[used - 1].empty()) --used;
    return used;
  }

  // The fields from `first` on, joined by tabs. It lasts until the next call.
  MR_COLD std::string_view JoinFrom(size_t first) {
    joined_.clear();
    for (size_t i = first; i < size(); ++i) Append(joined_, {i > first ? "\t" : "", fields_[i]});
    return joined_;
  }

 private:
  Quoting Split(std::string_view line, const Dialect& dialect);
  // Takes what follows an opening quote, through the closing one. False if there is none.
  bool TakeQuoted(std::string_view& line);

  std::vector<std::string_view> fields_;
  std::string unquoted_;  // The text of all quoted fields.
  std::string joined_;
  std::string lines_;  // A row of several lines.
  bool is_open_ = false;
};

MR_COLD inline Fields::Quoting Fields::Read(std::string_view line, const Dialect& dialect) {
  if (!is_open_) {
    const Quoting quoting = Split(line, dialect);
    is_open_ = dialect.multiline && quoting == Quoting::kLeftOpen;
    if (is_open_) lines_ = Concat({line});
    return quoting;
  }
  Append(lines_, {"\n", line});
  // The new line alone shows whether the row ends, so a long row is not split again and again.
  is_open_ = Split(Concat({"\"", line}), dialect) == Quoting::kLeftOpen;
  return is_open_ ? Quoting::kLeftOpen : Split(lines_, dialect);
}

MR_COLD inline bool Fields::TakeQuoted(std::string_view& line) {
  const size_t start = unquoted_.size();
  for (bool doubled = true; doubled;) {
    const size_t quote = line.find('"');
    if (quote == line.npos) return false;
    doubled = line.substr(quote + 1).starts_with('"');
    Append(unquoted_, {line.substr(0, quote + (doubled ? 1 : 0))});
    line.remove_prefix(quote + (doubled ? 2 : 1));
  }
  fields_.push_back(std::string_view(unquoted_).substr(start));
  return true;
}

MR_COLD inline Fields::Quoting Fields::Split(std::string_view line, const Dialect& dialect) {
  fields_.clear();
  unquoted_.clear();
  unquoted_.reserve(line.size());  // So that views into it stay valid.
  const bool blanks = dialect.blanks();
  const auto is_padding = [&](char c) { return dialect.IsPadding(c); };
  while (true) {
    TakeWhile(line, is_padding);
    if (blanks && line.empty()) return Quoting::kSound;
    if (dialect.quotes && Take(line, '"')) {
      if (!TakeQuoted(line)) return Quoting::kLeftOpen;
      const bool padded = !TakeWhile(line, is_padding).empty();
      if (line.empty()) return Quoting::kSound;
      if (blanks ? !padded : !line.starts_with(dialect.separator)) return Quoting::kTextAfterQuote;
    } else {
      const size_t end = blanks ? line.find_first_of(" \t") : line.find(dialect.separator);
      std::string_view field = line.substr(0, end);
      line.remove_prefix(field.size());
      while (!field.empty() && is_padding(field.back())) field.remove_suffix(1);
      fields_.push_back(field);
      if (line.empty()) return Quoting::kSound;
    }
    if (!blanks) line.remove_prefix(dialect.separator.size());
  }
}

}  // namespace mr::internal
