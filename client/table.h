// Text in aligned columns.
#pragma once

#include <string>
#include <vector>

namespace millrace {

class Table {
 public:
  // Each cell is made printable and kept to one line.
  void Add(const std::vector<std::string>& cells);

  bool empty() const { return rows_.empty(); }

  // Whole lines, each starting with `margin`.
  std::string ToString(const std::string& margin = "") const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> widths_;
};

}  // namespace millrace
