// Counts lines by their first word, at a pace that a test controls. With no Combine, every line
// crosses the shuffle.
#include <mr/job.h>

#include <chrono>
#include <filesystem>
#include <iostream>
#include <stdexcept>
#include <thread>

struct Paced {
  using Key = std::string_view;
  using Value = std::string_view;

  mr::Param<std::string> gate{"gate", "A line that starts with `wait` waits for this file.", ""};
  mr::Param<int64_t> pace{"pace", "Each task takes about this many milliseconds.", 0};
  mr::Counter lines{"<i>lines</i>"};

  void BeginMap() { Dawdle(); }
  void BeginReduce() { Dawdle(); }

  void Map(std::string_view line, mr::Emitter<Paced>& out) {
    const Key word = line.substr(0, line.find(' '));
    if (word == "bad") mr::Reject("it says so");
    if (word == "throw") {
      std::cerr << "about to " << line << '\n';
      throw std::runtime_error("told to throw");
    }
    while (word == "wait" && !std::filesystem::exists(*gate)) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
    ++lines;
    out.Emit(word, line);
  }

  void Reduce(Key word, mr::Values<Value>& values, mr::Output& out) {
    int64_t count = 0;
    for ([[maybe_unused]] const Value line : values) ++count;
    out.Write(word, count);
  }

  void Dawdle() {
    const int64_t percent = 70 + mr::Task().index * 37 % 60;
    std::this_thread::sleep_for(std::chrono::milliseconds(*pace * percent / 100));
  }
};

MR_JOB(Paced, "paced", "Counts lines by their first word.");
