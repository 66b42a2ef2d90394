// Hadoop's command-line flags, which have one dash and may stand among Millrace's own.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "common/status.h"

namespace millrace::streaming {

class HadoopFlags {
 public:
  // Takes Hadoop Streaming's flags out of `words`, wherever they are.
  static absl::StatusOr<HadoopFlags> TakeFrom(std::vector<std::string>& words);
  // Takes only the generic options that come first, as `hadoop fs` does.
  static absl::StatusOr<HadoopFlags> TakeGenericFrom(std::vector<std::string>& words);

  // A flag is named without its dash, and by its present name if it has had others.
  bool Has(const std::string& flag) const { return values_.contains(flag); }
  std::vector<std::string> All(const std::string& flag) const;
  std::optional<std::string> Last(const std::string& flag) const;

  // Those given that have no effect in Millrace, with their dashes.
  std::vector<std::string> Ignored() const;

  // For --help.
  static std::string_view Help();

 private:
  // Takes the flag at words[at] with its values. False if it is not one.
  absl::StatusOr<bool> TakeOne(std::vector<std::string>& words, size_t at, bool only_generic);

  std::map<std::string, std::vector<std::string>> values_;
};

// Cuts at the commas that are not within a glob's braces, and drops empty items.
std::vector<std::string> SplitPathLists(const std::vector<std::string>& lists);

}  // namespace millrace::streaming
