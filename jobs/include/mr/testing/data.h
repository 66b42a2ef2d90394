// What goes into a job's test run, and what comes out.
#pragma once

#include <mr/abi.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace mr {

struct TestResult {
  std::string error;                         // Why the job failed. Empty if it succeeded.
  std::string output;                        // The parts, one after another.
  std::map<std::string, std::string> files;  // Parts and named outputs, such as "part-r-00000".
  std::map<std::string, int64_t> counters;   // The job's own.
  std::vector<std::string> notes;
  std::vector<std::string> bad_records;  // Those skipped, as "FILE:LINE: reason".
};

namespace internal {

struct TestInput {
  std::string name;
  std::string text;
  std::string tag = {};
  bool job_output = false;
};

struct TestSetup {
  abi::Plugin plugin;
  std::vector<TestInput> inputs;
  std::map<std::string, std::string> side_files;
  std::map<std::string, std::string> params;
  std::string separator;
  std::string decimal_mark;
  int64_t header = -1;
  bool multiline = false;
  size_t skip_bad_records = 0;
  uint32_t reducers = 1;
  size_t records_per_map = 0;  // 0 makes a map of each file.
};

// A file cut into records. It must not move.
struct TestFile {
  // A `record_size` of 0 cuts lines.
  TestFile(const std::string& name, std::string_view content, size_t record_size)
      : name(name), padded(abi::Block::kMargin, '\0') {
    padded.append(content).append(abi::Block::kSlack, '\0');
    const std::string_view text =
        std::string_view(padded).substr(abi::Block::kMargin, content.size());
    file.path = std::string_view(this->name);
    file.length = content.size();
    size_t at = record_size == 0 && content.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    while (at < content.size()) {
      const size_t end = std::min(
          record_size != 0 ? at + record_size : content.find_first_of("\r\n", at), content.size());
      starts.push_back(static_cast<uint32_t>(at));
      ends.push_back(static_cast<uint32_t>(end));
      records.emplace_back(text.substr(at, end - at));
      at = record_size != 0 ? end : end + (content.substr(end, 2) == "\r\n" ? 2 : 1);
    }
  }
  TestFile(const TestFile&) = delete;

  std::string name;
  std::string padded;
  abi::File file;
  std::vector<uint32_t> starts;
  std::vector<uint32_t> ends;
  std::vector<abi::Bytes> records;
};

// Some of a file's records. With no file, the one map of an empty input.
struct TestSplit {
  const TestFile* file = nullptr;
  size_t first = 0;
  size_t count = 0;
};

// A window onto a string that grows.
struct TestWindow : abi::Window {
  void Grow(size_t needed) {
    const size_t used = written().size();
    buffer.resize(2 * (used + needed) + kSlack);
    at = buffer.data() + used;
    end = buffer.data() + buffer.size() - kSlack;
  }
  std::string_view written() const {
    return {buffer.data(), at == nullptr ? 0 : static_cast<size_t>(at - buffer.data())};
  }

  std::string buffer;
};

}  // namespace internal
}  // namespace mr
