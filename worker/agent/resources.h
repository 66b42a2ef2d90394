// What this machine, or this container, has to give.
#pragma once

#include <cstdint>
#include <string>

namespace millrace {

struct Resources {
  // What this process may use, by the host's size, its CPU affinity and its control groups.
  // `root` stands for "/".
  static Resources Measure(const std::string& root = "");

  // One for each core, unless memory is too short for that many tasks.
  int DefaultSlots() const;
  // What all running tasks may hold together. The rest is for the daemons and the page cache.
  uint64_t DefaultMemoryLimit() const { return memory / 10 * 8; }

  int cores = 1;
  uint64_t memory = 0;  // In bytes.
};

}  // namespace millrace
