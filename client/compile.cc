// For each command, the cache holds KEY.d, the compiler's list of the files that it last read, and
// KEY-FINGERPRINT.so, where the fingerprint is of those files as they were.

#include "client/compile.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/time/time.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <map>
#include <vector>

#include "common/crypto.h"
#include "common/locations.h"
#include "common/program.h"
#include "common/subprocess.h"

namespace millrace {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr size_t kMaxCachedFiles = 200;

std::string Compiler() {
  const std::string compiler = EnvironmentVariable("CXX");
  return compiler.empty() ? "c++" : compiler;
}

// The shell reads CXX and CXXFLAGS, as it does for make. The flags come last, so that they win.
Words CompilerCommand(const Words& arguments, const std::string& flags) {
  Words command = {"/bin/sh", "-c", fmt::format("exec {} \"$@\" {}", Compiler(), flags), "sh"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

absl::StatusOr<std::string> CompilerVersion() {
  ASSIGN_OR_RETURN(Pipe pipe, Pipe::Make());
  ASSIGN_OR_RETURN(Subprocess compiler,
                   Subprocess::Start({.command = CompilerCommand({"--version"}, ""),
                                      .descriptors = {-1, pipe.write_end.fd(), -1}}));
  pipe.write_end = File();
  ASSIGN_OR_RETURN(std::string version, pipe.read_end.ReadToEnd());
  if (compiler.Wait() == 0) return version;
  return Invalid("cannot run the compiler '{}'; install g++, or name a C++20 compiler in CXX",
                 Compiler());
}

Words Arguments(const std::string& source, Build build, const std::string& compiler_version) {
  Words arguments = {"-std=c++20", "-Wall", "-pipe", "-shared", "-fPIC", "-fvisibility=hidden"};
  // GCC's unique symbols would keep the plugin loaded, and its globals stale, after an attempt.
  if (compiler_version.find("clang") == std::string::npos) arguments.push_back("-fno-gnu-unique");
  arguments.push_back(build == Build::kFast ? "-O2" : "-O0");
  if (build == Build::kForDebugger) arguments.push_back("-g");
  arguments.push_back("-I" + InstalledPath("include"));
  arguments.push_back(source);
  return arguments;
}

// Of all that decides what the compiler does, besides the files that it reads.
std::string CacheKey(const Words& command, const std::string& compiler_version) {
  Words facts = command;
  facts.push_back(compiler_version);
  for (const char* name : {"CPATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    facts.push_back(EnvironmentVariable(name));
  }
  // The flags may hold relative paths.
  if (!EnvironmentVariable("CXXFLAGS").empty()) facts.push_back(fs::current_path());
  return Sha256(absl::StrJoin(facts, "\n")).substr(0, 32);
}

// The names after the target of a make rule.
Words ParseDependencies(const std::string& rule) {
  Words names(1);
  for (size_t i = rule.find(':') + 1; i < rule.size(); ++i) {
    const char c = rule[i];
    const char next = rule[i + 1];
    if ((c == '\\' && (next == ' ' || next == '#')) || (c == '$' && next == '$')) {
      names.back() += rule[++i];
    } else if (c == '\n' && rule[i - 1] != '\\') {
      break;
    } else if (absl::ascii_isspace(c) || (c == '\\' && next == '\n')) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  std::erase(names, "");
  return names;
}

// It changes whenever a listed file does. A file that is missing, or has changed since `read_at`,
// gives one that is never given again.
std::string Fingerprint(const std::string& dependency_file, absl::Time read_at) {
  const absl::StatusOr<std::string> rule = ReadFile(dependency_file);
  if (!rule.ok()) return RandomToken();
  Sha256Stream hash;
  for (const std::string& name : ParseDependencies(*rule)) {
    struct stat file;
    if (stat(name.c_str(), &file) != 0 || absl::TimeFromTimespec(file.st_ctim) >= read_at) {
      return RandomToken();
    }
    hash.Add(fmt::format("{} {} {} {}.{}\n", name, file.st_ino, file.st_size, file.st_ctim.tv_sec,
                         file.st_ctim.tv_nsec));
  }
  return hash.Finish().substr(0, 32);
}

// By the clock that stamps files.
absl::Time FileClockNow() {
  timespec now;
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  return absl::TimeFromTimespec(now);
}

void TrimCache(const std::string& folder) {
  std::error_code ignored;
  std::multimap<fs::file_time_type, fs::path> by_age;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    by_age.emplace(entry.last_write_time(ignored), entry.path());
  }
  while (by_age.size() > kMaxCachedFiles)
    fs::remove(by_age.extract(by_age.begin()).mapped(), ignored);
}

// Returns the plugin's path.
absl::StatusOr<std::string> CompileIntoCache(Words command, const std::string& source,
                                             const std::string& stem) {
  const std::string draft = fmt::format("{}-{}.draft", stem, RandomToken());
  const std::string draft_list = draft + ".d";
  const absl::Cleanup remove_drafts = [&] {
    unlink(draft.c_str());
    unlink(draft_list.c_str());
  };
  command.insert(command.end(), {"-o", draft, "-MD", "-MT", "job", "-MF", draft_list});
  const absl::Time began = FileClockNow();
  ASSIGN_OR_RETURN(Subprocess compiler,
                   Subprocess::Start({.command = command, .descriptors = {-1, 2, 2}}));
  if (compiler.Wait() != 0) {
    return Invalid("{} does not compile: {} {}", source, Compiler(), DescribeExit(compiler.Wait()));
  }
  std::string plugin = fmt::format("{}-{}.so", stem, Fingerprint(draft_list, began));
  if (rename(draft.c_str(), plugin.c_str()) != 0) return SystemError("cannot make {}", plugin);
  rename(draft_list.c_str(), (stem + ".d").c_str());
  return plugin;
}

}  // namespace

absl::StatusOr<std::string> CompileJob(const std::string& source, Build build, Reporter& reporter) {
  if (access(source.c_str(), R_OK) != 0) return SystemError("cannot read {}", source);
  const std::string folder = CacheDir() + "/compiled";
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    return Invalid("cannot make {}: {}; name a writable folder in XDG_CACHE_HOME", folder,
                   error.message());
  }
  ASSIGN_OR_RETURN(const std::string version, CompilerVersion());
  const Words command =
      CompilerCommand(Arguments(source, build, version), EnvironmentVariable("CXXFLAGS"));
  const std::string stem = folder + "/" + CacheKey(command, version);
  std::string cached =
      fmt::format("{}-{}.so", stem, Fingerprint(stem + ".d", absl::InfiniteFuture()));
  // Touching it both finds it and marks it as lately used.
  if (utimensat(AT_FDCWD, cached.c_str(), nullptr, 0) == 0) return cached;
  reporter.Notice(fmt::format("Compiling {}.", fs::path(source).filename().string()));
  TrimCache(folder);
  return CompileIntoCache(command, source, stem);
}

}  // namespace millrace
