#include "client/table.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>

#include "common/text.h"

namespace millrace {

void Table::Add(const std::vector<std::string>& cells) {
  constexpr size_t kLongestCell = 1000;
  widths_.resize(std::max(widths_.size(), cells.size()));
  std::vector<std::string>& row = rows_.emplace_back();
  for (size_t i = 0; i < cells.size(); ++i) {
    row.push_back(PrintableLine(cells[i], kLongestCell));
    widths_[i] = std::max(widths_[i], row[i].size());
  }
}

std::string Table::ToString(const std::string& margin) const {
  std::string text;
  for (const std::vector<std::string>& row : rows_) {
    std::string line = margin;
    for (size_t i = 0; i < row.size(); ++i) line += fmt::format("{:<{}}  ", row[i], widths_[i]);
    absl::StripTrailingAsciiWhitespace(&line);
    text += line + "\n";
  }
  return text;
}

}  // namespace millrace
