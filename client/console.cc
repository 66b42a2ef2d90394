#include "client/console.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "client/job_text.h"
#include "common/program.h"
#include "common/text.h"

namespace millrace {
namespace {

// A job that ends sooner shows only its summary.
constexpr int64_t kQuietMs = 400;

// Zero if standard error is not a terminal that can redraw.
int TerminalWidth() {
  winsize size;
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || EnvironmentVariable("TERM") == "dumb")
    return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

// Redrawing counts lines, so none may wrap.
std::string Clip(const std::string& text, size_t width) {
  std::string clipped;
  for (const absl::string_view line : absl::StrSplit(text, '\n', absl::SkipEmpty())) {
    clipped += std::string(line.substr(0, width - 1)) + "\n";
  }
  return clipped;
}

// Breaks one line at spaces. Counting bytes for columns errs on the short side.
std::string Wrap(std::string sentence, size_t width) {
  for (size_t begin = 0; sentence.size() - begin >= width;) {
    size_t end = sentence.rfind(' ', begin + width - 1);
    if (end == std::string::npos || end <= begin) end = sentence.find(' ', begin + 1);
    if (end == std::string::npos) break;
    sentence[end] = '\n';
    begin = end + 1;
  }
  return sentence;
}

std::string WithoutNumbers(std::string text) {
  std::erase_if(text, [](char c) { return (c >= '0' && c <= '9') || c == '.' || c == ','; });
  return text;
}

std::string Link(const std::string& job_id, const std::string& page_url) {
  return fmt::format("Job {}{}{}\n", job_id, page_url.empty() ? "" : ": ", page_url);
}

}  // namespace

void Console::Notice(const std::string& sentence) {
  const absl::MutexLock lock(&mutex_);
  Draw(Printable(sentence) + "\n", "");
}

void Console::Submitted(const std::string& job_id, const std::string& page_url) {
  const absl::MutexLock lock(&mutex_);
  shown_page_ = true;
  Draw(Link(job_id, page_url), "");
}

void Console::Progress(const pb::JobStatus& job) {
  if (job.now_ms() - job.submitted_at_ms() < kQuietMs) return;
  const absl::MutexLock lock(&mutex_);
  if (!std::exchange(shown_page_, true)) Draw(Link(job.id(), job.page_url()), "");
  if (const int width = TerminalWidth()) {
    Draw("", Clip(ProgressBars(job) + Wrap(job.diagnosis(), width), width));
  } else {
    Draw(PlainProgress(job), "");
  }
}

void Console::EndProgress() {
  const absl::MutexLock lock(&mutex_);
  Draw("", "");
}

// Lines come more slowly as the job goes on, so that a long one leaves a short log.
std::string Console::PlainProgress(const pb::JobStatus& job) {
  std::string text;
  const int64_t age_ms = job.now_ms() - job.submitted_at_ms();
  if (age_ms >= next_line_ms_) {
    next_line_ms_ = age_ms + std::clamp<int64_t>(age_ms / 5, 1000, 60'000);
    text = ProgressLine(job);
  }
  std::string gist = WithoutNumbers(job.diagnosis());
  if (gist != shown_diagnosis_ && !gist.empty()) text += job.diagnosis() + "\n";
  shown_diagnosis_ = std::move(gist);
  return text;
}

void Console::Draw(const std::string& lasting, const std::string& bars) {
  const std::string erase = drawn_lines_ > 0 ? fmt::format("\r\x1b[{}A\x1b[J", drawn_lines_) : "";
  std::cerr << erase + lasting + bars;
  drawn_lines_ = std::ranges::count(bars, '\n');
}

}  // namespace millrace
