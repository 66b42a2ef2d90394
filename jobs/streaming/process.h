// A child process with a pipe on each of its standard streams. A failure fails the attempt.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "jobs/streaming/settings.h"

namespace millrace::streaming {

// Owns a file descriptor, or holds -1, which poll passes over.
class Descriptor {
 public:
  explicit Descriptor(int fd = -1) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor() { Close(); }

  int fd() const { return fd_; }
  bool is_open() const { return fd_ >= 0; }
  void Close() {
    if (is_open()) close(std::exchange(fd_, -1));
  }

 private:
  int fd_;
};

// While it lives, this thread does not take a core from another process each time that it wakes.
// Otherwise a command that writes 4 KiB at a time is interrupted at every write.
class BatchScheduling {
 public:
  BatchScheduling();
  BatchScheduling(const BatchScheduling&) = delete;
  ~BatchScheduling();

 private:
  bool changed_;
};

// It runs in the task's folder. The destructor kills it, if it still runs, and whatever it started
// ends with the attempt.
class Process {
 public:
  // The first word is sought in the task's folder, and then in the environment's PATH. `title`
  // names the process in messages.
  Process(const std::string& title, std::vector<std::string> words, const Assignments& environment);
  ~Process();

  // Returns waitpid(2)'s status, and closes `exit`. Call it once.
  int Reap();

  // Our ends, none of which blocks.
  Descriptor input;
  Descriptor output;
  Descriptor errors;
  // Readable once the process has ended.
  Descriptor exit;

 private:
  pid_t pid_ = 0;
};

}  // namespace millrace::streaming
