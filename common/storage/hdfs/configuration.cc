#include "common/storage/hdfs/configuration.h"

#include <absl/strings/ascii.h>

#include <filesystem>
#include <pugixml.hpp>

#include "common/file.h"
#include "common/storage/environment.h"

namespace millrace {
namespace {

// These end includes and references that go round in a circle.
constexpr int kMaxIncludeDepth = 4;
constexpr int kMaxReferences = 20;

}  // namespace

absl::StatusOr<HadoopConfiguration> HadoopConfiguration::FromEnvironment() {
  HadoopConfiguration configuration;
  std::string folder = StorageVariable("HADOOP_CONF_DIR");
  if (folder.empty()) {
    const std::string home = StorageVariable("HADOOP_HOME");
    if (home.empty()) return configuration;
    folder = home + "/etc/hadoop";
  }
  for (const char* name : {"/core-site.xml", "/hdfs-site.xml", "/mapred-site.xml"}) {
    const absl::Status read = configuration.Read(folder + name);
    if (!absl::IsNotFound(read)) RETURN_IF_ERROR(read);
  }
  return configuration;
}

absl::Status HadoopConfiguration::Read(const std::string& path, int depth) {
  ASSIGN_OR_RETURN(const std::string text, ReadFile(path));
  pugi::xml_document document;
  const pugi::xml_parse_result parsed = document.load_buffer(
      text.data(), text.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
  if (!parsed) return Invalid("{}: {} at byte {}", path, parsed.description(), parsed.offset);

  for (const pugi::xml_node node : document.child("configuration")) {
    const std::string_view name = node.name();
    if (name == "property") {
      Set(std::string(absl::StripAsciiWhitespace(node.child_value("name"))),
          node.child_value("value"));
    } else if (name.ends_with(":include") && depth < kMaxIncludeDepth) {
      const absl::Status read = Read(
          std::filesystem::path(path).parent_path() / node.attribute("href").value(), depth + 1);
      if (!absl::IsNotFound(read)) RETURN_IF_ERROR(read);
    }
  }
  return absl::OkStatus();
}

std::string HadoopConfiguration::Get(const std::string& key) const {
  return std::string(absl::StripAsciiWhitespace(GetUntrimmed(key)));
}

std::string HadoopConfiguration::GetUntrimmed(const std::string& key) const {
  const auto found = properties_.find(key);
  std::string value = found == properties_.end() ? "" : found->second;
  for (int i = 0; i < kMaxReferences; ++i) {
    const size_t open = value.rfind("${");
    const size_t close = value.find('}', open);
    if (close == value.npos) break;
    const auto named = properties_.find(value.substr(open + 2, close - open - 2));
    if (named == properties_.end()) break;
    value.replace(open, close + 1 - open, named->second);
  }
  return value;
}

}  // namespace millrace
