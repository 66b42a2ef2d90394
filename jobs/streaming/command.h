// A running mapper, combiner or reducer. Its three pipes are served on the task's own thread,
// whenever a buffer of input is ready for it.
#pragma once

#include <mr/bytes.h>

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/streaming/process.h"
#include "jobs/streaming/settings.h"

namespace millrace::streaming {

// What a task's commands share.
struct Surroundings {
  const Settings& settings;
  Assignments environment;
  std::string status;  // As last reported.
};

// Gathers what comes down a pipe into whole lines.
class LineReader {
 public:
  using Take = std::function<void(std::string_view lines)>;

  // `take` is given text for ForEachLine.
  explicit LineReader(Take take) : take_(std::move(take)) {}

  // Reads once, and returns false if nothing was there. At the pipe's end, it calls Finish.
  bool Read(Descriptor& pipe);
  // Passes on a last line that has no end.
  void Finish();

  size_t unfinished_size() const { return size_; }

 private:
  Take take_;
  std::vector<char> buffer_;
  size_t size_ = 0;
  bool after_cr_ = false;
};

class Command {
 public:
  // `role` is for messages, as in "mapper". `take` is given the standard output, from within Feed
  // and Finish. Any of the three fails the attempt if the command has failed.
  Command(std::string_view role, const std::vector<std::string>& words, Surroundings& surroundings,
          LineReader::Take take);

  // Sends one line. It is dropped if the command has stopped reading.
  MR_INLINE void Feed(std::same_as<std::string_view> auto... parts) {
    const size_t size = (parts.size() + ... + 1);
    if (static_cast<size_t>(end_ - at_) < size) [[unlikely]] {
      MakeRoom(size);
    }
    char* to = at_;
    ((to = mr::CopyLoosely(to, parts.data(), parts.size())), ...);
    at_ = mr::Store(to, '\n');
  }

  // Ends the input, and waits for the command and all of its output.
  void Finish();

 private:
  void MakeRoom(size_t size);
  void Flush();
  void Serve(std::string_view& unsent);
  void Send(std::string_view& unsent);
  void Read(LineReader& reader, Descriptor& pipe);
  void DrainErrors();
  void TakeErrors(std::string_view lines);
  bool Obey(std::string_view line);
  void CheckExit();

  const std::string title_;
  Surroundings& surroundings_;
  Process process_;
  BatchScheduling scheduling_;
  LineReader output_;
  LineReader errors_;
  std::string last_error_;

  std::vector<char> input_;
  char* at_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace millrace::streaming
