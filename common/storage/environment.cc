#include "common/storage/environment.h"

#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string_view>

namespace millrace {
namespace {

std::optional<StorageEnvironment>& HandedOver() {
  static auto* const environment = new std::optional<StorageEnvironment>;
  return *environment;
}

}  // namespace

StorageEnvironment CaptureStorageEnvironment() {
  StorageEnvironment captured;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::string name(text.substr(0, text.find('=')));
    if (name.size() + 1 >= text.size()) continue;
    if (!name.starts_with("AWS_") && !name.starts_with("HADOOP_") &&
        !name.starts_with("MR_HDFS_") && name != "HOME") {
      continue;
    }
    std::string& value = captured[name] = text.substr(name.size() + 1);
    // A task has a working folder of its own.
    if (name.ends_with("_FILE") || name.ends_with("_DIR") || name.ends_with("_BUNDLE")) {
      std::error_code ignored;
      value = std::filesystem::absolute(value, ignored);
    }
  }
  return captured;
}

void UseStorageEnvironment(StorageEnvironment environment) {
  HandedOver() = std::move(environment);
}

std::string StorageVariable(const std::string& name) {
  StorageEnvironment environment = HandedOver() ? *HandedOver() : CaptureStorageEnvironment();
  return environment[name];
}

}  // namespace millrace
