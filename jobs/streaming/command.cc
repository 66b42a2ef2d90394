#include "jobs/streaming/command.h"

#include <mr/task.h>
#include <poll.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "jobs/streaming/concat.h"

namespace millrace::streaming {
namespace {

constexpr size_t kWriteSize = 128 << 10;
constexpr size_t kReadSize = 128 << 10;
constexpr size_t kMaxLineMib = 64;
constexpr size_t kMaxQuotedSize = 300;
// Together they fit the longest name that a counter may have.
constexpr size_t kMaxGroupSize = 127;
constexpr size_t kMaxCounterSize = 128;

std::string Title(std::string_view role, const std::vector<std::string>& words) {
  std::string text;
  for (const std::string& word : words) {
    const char* const quote = word.find(' ') == std::string::npos ? "" : "'";
    text += Concat(text.empty() ? "" : " ", quote, word, quote);
  }
  return Concat("the ", role, " `", text.substr(0, kMaxQuotedSize), "`");
}

bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// GROUP,NAME,AMOUNT adds to the counter "GROUP,NAME".
bool Count(std::string_view report) {
  if (std::ranges::count(report, ',') != 2) return false;
  const Cut at_comma = {","};
  const auto [group, rest] = at_comma.Apply(report);
  const auto [name, digits] = at_comma.Apply(rest);
  const std::optional<int64_t> amount = ParseNumber<int64_t>(digits);
  if (!amount) return false;
  std::string counter(group.substr(0, kMaxGroupSize));
  mr::Counter(counter.append(",").append(name.substr(0, kMaxCounterSize))) += *amount;
  return true;
}

}  // namespace

bool LineReader::Read(Descriptor& pipe) {
  buffer_.resize(std::max(buffer_.size(), size_ + kReadSize + kLineSlack));
  const ssize_t got = TEMP_FAILURE_RETRY(read(pipe.fd(), buffer_.data() + size_, kReadSize));
  if (got < 0 && errno == EAGAIN) return false;
  if (got < 0) mr::FailAttempt(Concat("cannot read a command's pipe: ", strerror(errno)));
  if (got == 0) {
    pipe.Close();
    Finish();
    return false;
  }
  const size_t last_end = std::string_view(buffer_.data() + size_, got).find_last_of("\n\r");
  const size_t whole = last_end == std::string_view::npos ? 0 : size_ + last_end + 1;
  size_ += got;
  if (whole == 0) return true;

  std::string_view lines(buffer_.data(), whole);
  if (std::exchange(after_cr_, lines.ends_with('\r'))) Consume(lines, "\n");
  take_(lines);
  size_ -= whole;
  std::memmove(buffer_.data(), buffer_.data() + whole, size_);
  return true;
}

void LineReader::Finish() {
  if (size_ == 0) return;
  buffer_[size_] = '\n';
  take_({buffer_.data(), std::exchange(size_, 0) + 1});
}

Command::Command(std::string_view role, const std::vector<std::string>& words,
                 Surroundings& surroundings, LineReader::Take take)
    : title_(Title(role, words)),
      surroundings_(surroundings),
      process_(title_, words, surroundings.environment),
      output_(std::move(take)),
      errors_([this](std::string_view lines) { TakeErrors(lines); }) {}

void Command::Finish() {
  Flush();
  process_.input.Close();
  std::string_view nothing;
  while (process_.output.is_open() || process_.exit.is_open()) Serve(nothing);
  DrainErrors();
}

void Command::MakeRoom(size_t size) {
  Flush();
  const size_t capacity = std::max(size, kWriteSize);
  input_.resize(std::max(input_.size(), capacity + sizeof(mr::Bytes16)));
  at_ = input_.data();
  end_ = at_ + capacity;
}

void Command::Flush() {
  std::string_view unsent(input_.data(), at_);
  while (!unsent.empty() && process_.input.is_open()) Serve(unsent);
}

// Waits until a pipe is ready or the command ends, and does what then can be done.
void Command::Serve(std::string_view& unsent) {
  pollfd events[] = {{process_.input.fd(), POLLOUT},
                     {process_.output.fd(), POLLIN},
                     {process_.errors.fd(), POLLIN},
                     {process_.exit.fd(), POLLIN}};
  if (poll(events, std::size(events), -1) < 0) return;
  const auto& [input, output, errors, exit] = events;
  if (input.revents != 0) Send(unsent);
  if (output.revents != 0) Read(output_, process_.output);
  if (errors.revents != 0) Read(errors_, process_.errors);
  if (exit.revents != 0) CheckExit();
  mr::SetStatus(surroundings_.status);  // Anything that the command does is progress.
}

void Command::Send(std::string_view& unsent) {
  const ssize_t sent = write(process_.input.fd(), unsent.data(), unsent.size());
  if (sent >= 0) {
    unsent.remove_prefix(sent);
  } else if (errno == EPIPE) {
    process_.input.Close();  // Its exit status will tell whether it meant to stop.
  } else if (errno != EAGAIN && errno != EINTR) {
    mr::FailAttempt(Concat("cannot write to ", title_, ": ", strerror(errno)));
  }
}

void Command::Read(LineReader& reader, Descriptor& pipe) {
  reader.Read(pipe);
  if (reader.unfinished_size() <= kMaxLineMib << 20) return;
  mr::Fail(Concat(title_, " printed a line of more than ", kMaxLineMib, " MiB"));
}

// It does not wait, since something that the command left running may hold the pipe.
void Command::DrainErrors() {
  constexpr int kReadsToEmptyAnyPipe = 16;
  for (int i = 0; i < kReadsToEmptyAnyPipe && process_.errors.is_open(); ++i) {
    if (!errors_.Read(process_.errors)) break;
  }
  errors_.Finish();
}

void Command::TakeErrors(std::string_view lines) {
  std::string log;
  ForEachLine(lines, [&](std::string_view line) {
    if (Obey(line)) return;
    log.append(line).append("\n");
    if (!Trim(line).empty()) last_error_ = line.substr(0, kMaxQuotedSize);
  });
  fwrite(log.data(), 1, log.size(), stderr);
}

// False if it is not a well-formed `reporter:` line.
bool Command::Obey(std::string_view line) {
  if (!Consume(line, surroundings_.settings.reporter_prefix)) return false;
  if (Consume(line, "counter:")) return Count(Trim(line));
  if (!Consume(line, "status:")) return false;
  surroundings_.status = Trim(line);
  return true;
}

void Command::CheckExit() {
  const int status = process_.Reap();
  if (status == 0 || (WIFEXITED(status) && !surroundings_.settings.exit_status_fails)) return;
  DrainErrors();
  const std::string end = WIFEXITED(status) ? Concat("exited with code ", WEXITSTATUS(status))
                                            : Concat("died of signal ", WTERMSIG(status), " (",
                                                     strsignal(WTERMSIG(status)), ")");
  mr::FailAttempt(Concat(title_, " ", end, last_error_.empty() ? "" : ": ", last_error_));
}

}  // namespace millrace::streaming
