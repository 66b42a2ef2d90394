// One task of a test run: the plainest host of the plugin ABI that there can be.
#pragma once

#include <mr/abi.h>
#include <mr/record.h>
#include <mr/testing/data.h>

#include <algorithm>
#include <cctype>
#include <fstream>
#include <functional>
#include <list>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace mr::internal {

using TestPattern = std::function<bool(std::string_view text, std::span<abi::Bytes> groups)>;
// Set by mr/testing/patterns.h. It gives null for a pattern that is not valid.
inline TestPattern (*compile_test_pattern)(std::string_view) = nullptr;

// An emitted record, and the partition that the job's Partition gave it.
struct TestRecord {
  std::string bytes;
  uint32_t partition = 0;
};

class TestAttempt {
 public:
  // `task` says which task this is. Its faults, files and counters go to `result`.
  TestAttempt(const TestSetup& setup, const abi::Host& task, TestResult& result)
      : setup_(setup), result_(result), host_(task) {
    host_.self = this;
    host_.position = &position_;
    host_.next_file = Call<&TestAttempt::NextFile>;
    host_.read_head = Call<&TestAttempt::ReadHead>;
    host_.next_block = Call<&TestAttempt::NextBlock>;
    host_.emitted = setup.plugin.map_only ? nullptr : &emitted_;
    host_.end_map = Call<&TestAttempt::EndMap>;
    host_.sort = [](const char** records, size_t count, uint64_t*) {
      std::stable_sort(records, records + count, [](const char* a, const char* b) {
        return abi::ParseRecord(a, {}).key() < abi::ParseRecord(b, {}).key();
      });
    };
    host_.next_batch = Call<&TestAttempt::NextBatch>;
    host_.hottest_key = [](void*, abi::Bytes, uint64_t) {};
    host_.open_output = Call<&TestAttempt::OpenOutput>;
    host_.refill = Call<&TestAttempt::Refill>;
    host_.param = Call<&TestAttempt::Param>;
    host_.side_file = Call<&TestAttempt::SideFile>;
    host_.counter = Call<&TestAttempt::Counter>;
    host_.compile_pattern = Call<&TestAttempt::CompilePattern>;
    host_.match = [](void* pattern, abi::Bytes text, abi::Bytes* groups, size_t count) {
      return (*static_cast<TestPattern*>(pattern))(text, {groups, count});
    };
    host_.note = Call<&TestAttempt::Note>;
    host_.set_status = [](void*, abi::Bytes) {};
    host_.fault = Call<&TestAttempt::Fault>;
  }

  std::vector<TestRecord> Map(const TestSplit& split) {
    split_ = split;
    Run("-m-");
    return std::move(records_);
  }

  void Reduce(std::vector<const char*> records) {
    batch_ = std::move(records);
    Run("-r-");
  }

 private:
  template <auto kMethod, class Result, class... Arguments>
  static Result Call(void* self, Arguments... arguments) {
    return (static_cast<TestAttempt*>(self)->*kMethod)(arguments...);
  }

  void Run(const char* kind) {
    setup_.plugin.run(&host_);
    const std::string number = std::to_string(100000 + host_.index).substr(1);
    for (const auto& [name, window] : outputs_) {
      if (name.empty()) result_.output += window.written();
      if (!name.empty() && window.records == 0) continue;
      result_.files[std::string(name.empty() ? "part" : name).append(kind).append(number)] =
          window.written();
    }
  }

  // Always false.
  bool Fail(const std::string& reason) {
    if (result_.error.empty()) result_.error = reason;
    return false;
  }

  const abi::File* NextFile() {
    return split_.file == nullptr || std::exchange(opened_, true) ? nullptr : &split_.file->file;
  }

  bool ReadHead(abi::Head* head) {
    const std::vector<abi::Bytes>& lines = split_.file->records;
    const size_t count = std::min<size_t>(lines.size(), 25 + std::max<int64_t>(setup_.header, 0));
    *head = {lines.data(), count, count == lines.size()};
    return true;
  }

  bool NextBlock(abi::Block* block) {
    const TestFile& file = *split_.file;
    *block = {file.padded.data() + abi::Block::kMargin,
              file.starts.data() + split_.first,
              file.ends.data() + split_.first,
              split_.count,
              0,
              split_.first};
    return in_block_ = !std::exchange(delivered_, true);
  }

  bool EndMap(uint64_t /*emit_calls*/) {
    const std::string_view written = emitted_.written();
    for (const char* at = written.data(); at != written.data() + written.size();) {
      const char* const end = abi::ParseRecord(at, setup_.plugin.layout).end();
      TestRecord& record = records_.emplace_back(TestRecord{std::string(at, end)});
      if (setup_.plugin.partition != nullptr) {
        if (!setup_.plugin.partition(&at, 1, &record.partition)) return false;
        if (record.partition >= host_.reducers) return Fail("Partition named no reducer");
      }
      at = end;
    }
    return true;
  }

  abi::Batch NextBatch() {
    return {batch_.data(), std::exchange(delivered_, true) ? 0 : batch_.size()};
  }

  abi::Window* OpenOutput(abi::Bytes bytes) {
    const std::string name(bytes);
    const bool plain = std::all_of(name.begin(), name.end(), [](uint8_t c) { return isalnum(c); });
    if (plain && name != "part") return &outputs_[name];
    Fail("an output cannot be named " + name);
    return nullptr;
  }

  bool Refill(abi::Window* window, size_t needed) {
    static_cast<TestWindow*>(window)->Grow(needed);
    return true;
  }

  bool Param(abi::Bytes name, abi::Bytes* value) {
    const auto found = setup_.params.find(std::string(name));
    if (found != setup_.params.end()) *value = std::string_view(found->second);
    return found != setup_.params.end();
  }

  bool SideFile(abi::Bytes bytes, abi::File* file, abi::Head* lines) {
    const std::string name(bytes);
    const auto content = setup_.side_files.find(name);
    if (content == setup_.side_files.end()) return Fail("the side file " + name + " is missing");
    const TestFile& side_file = side_files_.emplace_back(name, content->second, 0);
    *file = side_file.file;
    if (lines != nullptr) {
      *lines = {side_file.records.data(), side_file.records.size(), true};
      return true;
    }
    const std::string& path = paths_.emplace_back(std::string(host_.scratch_folder) + "/" + name);
    file->local_path = std::string_view(path);
    return (std::ofstream(path, std::ios::binary) << content->second) ||
           Fail("cannot write " + path);
  }

  int64_t* Counter(abi::Bytes name) { return &result_.counters[std::string(name)]; }

  void* CompilePattern(abi::Bytes text) {
    if (compile_test_pattern == nullptr) {
      Fail("to test a job with an mr::Pattern, include <mr/testing/patterns.h> and link -lre2");
    } else if (TestPattern pattern = compile_test_pattern(text)) {
      return &patterns_.emplace_back(std::move(pattern));
    }
    Fail("the pattern " + std::string(text) + " is not valid");
    return nullptr;
  }

  void Note(abi::Bytes text) { result_.notes.emplace_back(text); }

  bool Fault(abi::Fault fault, abi::Bytes message) {
    std::string text(message);
    if (in_block_ && (fault == abi::Fault::kBadRecord || fault == abi::Fault::kRefusedRecord)) {
      text = split_.file->name + ":" + std::to_string(split_.first + position_ + 1) + ": " + text;
    }
    if (fault != abi::Fault::kBadRecord || result_.bad_records.size() >= setup_.skip_bad_records) {
      return Fail(text.empty() ? "the job failed" : text);
    }
    result_.bad_records.push_back(text);
    return true;
  }

  const TestSetup& setup_;
  TestResult& result_;
  abi::Host host_;
  size_t position_ = 0;
  bool opened_ = false;
  bool delivered_ = false;  // The one block, or the one batch.
  bool in_block_ = false;

  TestSplit split_;
  TestWindow emitted_;
  std::vector<TestRecord> records_;
  std::vector<const char*> batch_;
  std::map<std::string, TestWindow> outputs_;
  std::list<TestFile> side_files_;
  std::list<std::string> paths_;
  std::list<TestPattern> patterns_;
};

}  // namespace mr::internal
