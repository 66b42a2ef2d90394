// The `hadoop` command, for scripts and tools that were written for Hadoop Streaming.

#include <cstdlib>

#include "client/hadoop/fs.h"
#include "client/hadoop/jar.h"
#include "common/program.h"

namespace millrace::hadoop {
namespace {

// The release whose commands it follows. Tools read this, and choose their options by it.
constexpr char kHadoopVersion[] = "3.4.2";

constexpr char kUsage[] = R"(Usage: hadoop [--config DIR] COMMAND

  jar hadoop-streaming.jar FLAG...   Run a streaming job on Millrace; -help lists the flags
  fs COMMAND...                      Work with files on HDFS, S3 or this machine; -help lists them
  version                            Show the version

Jobs run on the cluster that MR_MASTER names, or else on this machine. A bare path lies on
fs.defaultFS, from core-site.xml in DIR or $HADOOP_CONF_DIR, or else on $MR_DEFAULT_FS.
)";

int Run(std::vector<std::string> words) {
  while (words.size() > 1 && (words[0] == "--config" || words[0] == "--loglevel")) {
    if (words[0] == "--config") setenv("HADOOP_CONF_DIR", words[1].c_str(), 1);
    words.erase(words.begin(), words.begin() + 2);
  }
  const std::string command = words.empty() ? "--help" : words[0];
  if (command == "--help" || command == "-help" || command == "-h") {
    fmt::print("{}", kUsage);
    return 0;
  }
  if (command == "version" || command == "--version") {
    fmt::print("Hadoop {} commands, served by Millrace {}\n", kHadoopVersion, Version());
    return 0;
  }
  if (command != "fs" && command != "dfs" && command != "jar") {
    PrintError(Invalid("Millrace does not have `hadoop {}`\n{}", command, kUsage));
    return 1;
  }
  const absl::StatusOr<HadoopConfiguration> site = HadoopConfiguration::FromEnvironment();
  if (!site.ok()) {
    PrintError(site.status());
    return 1;
  }
  words.erase(words.begin());
  return command == "jar" ? RunJar(words, *site) : RunFs(words, *site);
}

}  // namespace
}  // namespace millrace::hadoop

int main(int argc, char** argv) { return millrace::hadoop::Run({argv + 1, argv + argc}); }
