// A temporary folder, with short ways to fill it and to see what it holds.
#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include "common/file.h"
#include "tests/support/status.h"

namespace millrace {

class TestFolder {
 public:
  using Files = std::map<std::string, std::string>;

  std::string operator/(const std::string& name) const { return root_ / name; }

  void Write(const Files& files) const {
    for (const auto& [name, content] : files) {
      std::filesystem::create_directories((root_ / name).parent_path());
      std::ofstream(root_ / name, std::ios::binary) << content;
    }
  }

  // Everything under `name`. An empty folder is listed with a slash after it.
  Files Read(const std::string& name = "") const {
    Files files;
    if (!std::filesystem::exists(root_ / name)) return files;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(root_ / name)) {
      const std::string relative = entry.path().lexically_relative(root_ / name);
      if (entry.is_regular_file()) {
        files[relative] = Must(ReadFile(entry.path()));
      } else if (std::filesystem::is_empty(entry)) {
        files[relative + "/"] = "";
      }
    }
    return files;
  }

 private:
  const TemporaryFolder folder_ = Must(TemporaryFolder::Make());
  const std::filesystem::path root_ = std::filesystem::canonical(folder_.path());
};

}  // namespace millrace
