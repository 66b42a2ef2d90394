// Does what each line says, as `VERB ARGUMENT`, and counts the lines.
#include <mr/job.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <list>
#include <stdexcept>

namespace {

int lines_in_process = 0;

// Using the frame after the call keeps the compiler from making it a loop.
int Recurse(int depth) {
  volatile char frame[4096];
  frame[0] = static_cast<char>(depth);
  return depth < 0 ? 0 : Recurse(depth + 1) + frame[0];
}

[[noreturn]] void Hang() {
  while (true) pause();
}

// Stops at 1 GiB, in case nobody else stops it.
[[noreturn]] void Hoard() {
  std::list<std::string> hoard;
  while (hoard.size() < 1024) hoard.emplace_back(1 << 20, 'x');
  Hang();
}

// Writes this process's id and that of a child that hangs.
void StartChild(const std::string& report) {
  const pid_t child = fork();
  if (child == 0) Hang();
  std::ofstream(report + ".draft") << getpid() << " " << child;
  std::filesystem::rename(report + ".draft", report);
}

void Misbehave(std::string_view verb, const std::string& argument) {
  const rlimit no_core_file = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core_file);
  if (verb == "say") std::cout << argument << "\n";
  if (verb == "crash" || (verb == "crash-once" && mr::Task().attempt == 0)) raise(SIGSEGV);
  if (verb == "abort") abort();
  if (verb == "exit") exit(0);
  if (verb == "throw") throw std::runtime_error(argument);
  if (verb == "recurse") Recurse(0);
  if (verb == "hang") Hang();
  if (verb == "hoard") Hoard();
  if (verb == "fork") StartChild(argument);
  if (verb == "nap") usleep(20'000);
  if (verb == "count") ++mr::Counter(argument);
  for (int i = 0; verb == "flood" && i < 20'000; ++i) std::cerr << std::string(999, 'x') + "\n";
}

}  // namespace

struct Unruly {
  using Key = std::string_view;
  using Value = int64_t;

  void Map(std::string_view line, mr::Emitter<Unruly>& out) {
    const std::string_view verb = line.substr(0, line.find(' '));
    Misbehave(verb, std::string(line.substr(std::min(verb.size() + 1, line.size()))));
    if (verb == "environment") {
      for (char** entry = environ; *entry != nullptr; ++entry) out.Emit(*entry, 1);
    } else if (verb == "global") {
      out.Emit(std::to_string(++lines_in_process), 1);
    } else {
      out.Emit(verb == "pid" ? std::to_string(getpid()) : line, 1);
    }
  }

  static void Combine(Value& total, Value more) { total += more; }
};

MR_JOB(Unruly, "unruly", "Does what each line says.");
