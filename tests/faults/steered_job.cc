// Groups lines by their first word, and lets a test hold its tasks, pace them, or make them random.
#include <mr/job.h>

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <random>
#include <string>
#include <thread>

struct Steered {
  using Key = std::string_view;
  using Value = std::string_view;

  mr::Param<std::string> holds{"holds", "A task waits while this folder has a file such as map-3."};
  mr::Param<int64_t> pace{"pace", "Milliseconds for each input line, times $SLOWDOWN.", 0};
  mr::Param<bool> random{"random", "Keys are drawn by chance.", false};
  mr::Counter lines{"lines"};
  std::random_device chance;

  void BeginMap() { WaitWhileHeld("map-"); }
  void BeginReduce() { WaitWhileHeld("reduce-"); }

  void Map(std::string_view line, mr::Emitter<Steered>& out) {
    const char* slowdown = std::getenv("SLOWDOWN");
    std::this_thread::sleep_for(std::chrono::milliseconds(*pace) *
                                std::stoi(slowdown ? slowdown : "1"));
    ++lines;
    out.Emit(*random ? std::to_string(chance()) : line.substr(0, line.find(' ')), line);
  }

  void Reduce(Key, mr::Values<Value>& values, mr::Output& out) {
    for (const Value line : values) out.Write(line);
  }

  void WaitWhileHeld(const std::string& stage) {
    while (std::filesystem::exists(*holds + "/" + stage + std::to_string(mr::Task().index))) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
};

MR_JOB(Steered, "steered", "Groups lines by their first word.");
