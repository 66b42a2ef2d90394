// A whole test run: check the set-up, map each split, sort in memory, and reduce.
#pragma once

#include <mr/hash.h>
#include <mr/testing/attempt.h>
#include <mr/testing/data.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace mr::internal {

class TestJob {
 public:
  explicit TestJob(const TestSetup& setup)
      : setup_(setup),
        plugin_(setup.plugin),
        folder_(std::filesystem::temp_directory_path() / "mr-test-XXXXXX") {
    if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
    task_.job_id = std::string_view("test");
    task_.scratch_folder = std::string_view(folder_);
    task_.reducers = plugin_.map_only        ? 0
                     : plugin_.reducers != 0 ? plugin_.reducers
                                             : setup.reducers;
    task_.input = {std::string_view(setup.separator), std::string_view(setup.decimal_mark),
                   setup.header, setup.multiline};
  }
  ~TestJob() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  TestResult Run() {
    CheckDeclarations();
    CutSplits();
    Map();
    Reduce();
    if (!result_.error.empty()) {
      result_.output.clear();
      result_.files.clear();
    }
    return result_;
  }

 private:
  static constexpr size_t kWorkspaceSize = 1 << 20;

  void CheckDeclarations() {
    const auto add = [](void* self, const abi::Declaration* declaration) {
      static_cast<TestJob*>(self)->Declared(*declaration);
    };
    unknown_params_ = setup_.params;
    const abi::Declarations declarations = {this, add};
    plugin_.describe(&declarations);
    if (!unknown_params_.empty()) {
      result_.error = "the job has no parameter " + unknown_params_.begin()->first;
    }
    if (!plugin_.map_only && task_.reducers == 0) result_.error = "a test needs a reducer";
  }

  void Declared(const abi::Declaration& declaration) {
    const std::string name(declaration.name);
    if (declaration.kind == abi::Declaration::kError) {
      result_.error = std::string_view(declaration.help);
    } else if (declaration.kind == abi::Declaration::kInputTag) {
      tags_.push_back(name);
    } else if (declaration.kind == abi::Declaration::kSideFile) {
      if (!setup_.side_files.contains(name))
        result_.error = "the side file " + name + " is missing";
    } else if (declaration.kind != abi::Declaration::kHook) {
      unknown_params_.erase(name);
    }
  }

  void CutSplits() {
    for (const TestInput& input : setup_.inputs) {
      TestFile& file = files_.emplace_back(input.name, input.text, plugin_.record_size);
      file.file.job_output = input.job_output;
      file.file.tag = std::find(tags_.begin(), tags_.end(), input.tag) - tags_.begin();
      if (file.file.tag == tags_.size() && !(tags_.empty() && input.tag.empty())) {
        result_.error = input.name + " needs one of the job's input tags";
      }
      if (plugin_.record_size != 0 && input.text.size() % plugin_.record_size != 0) {
        result_.error = input.name + " ends within a record";
      }
      const size_t count = file.records.size();
      const size_t step =
          setup_.records_per_map == 0 || setup_.multiline ? count : setup_.records_per_map;
      for (size_t first = 0; first < count; first += step) {
        splits_.push_back({&file, first, std::min(step, count - first)});
      }
    }
    if (splits_.empty()) splits_.emplace_back();
    task_.maps = splits_.size();
  }

  void Map() {
    struct alignas(64) Line {
      char bytes[64];
    };
    std::vector<Line> workspace(plugin_.combines || plugin_.buffers ? kWorkspaceSize / sizeof(Line)
                                                                    : 0);
    abi::Host task = task_;
    task.workspace = reinterpret_cast<char*>(workspace.data());
    task.workspace_size = workspace.size() * sizeof(Line);
    for (; task.index < task.maps && result_.error.empty(); ++task.index) {
      for (TestRecord& record : TestAttempt(setup_, task, result_).Map(splits_[task.index])) {
        records_.push_back(std::move(record));
      }
    }
  }

  std::string_view KeyOf(const TestRecord& record) const {
    return abi::ParseRecord(record.bytes.data(), plugin_.layout).key();
  }

  std::vector<std::vector<const char*>> Shuffle() {
    const auto order = [&](const TestRecord& record) {
      const abi::Record parts = abi::ParseRecord(record.bytes.data(), plugin_.layout);
      return std::pair(parts.key(), plugin_.layout.sort_values ? parts.value() : "");
    };
    std::stable_sort(records_.begin(), records_.end(),
                     [&](const auto& a, const auto& b) { return order(a) < order(b); });
    std::vector<std::vector<const char*>> partitions(task_.reducers);
    size_t partition = 0;
    for (size_t i = 0; i < records_.size(); ++i) {
      if (plugin_.partition != nullptr) {
        partition = records_[i].partition;
      } else if (!plugin_.total_order) {
        partition = Hash(KeyOf(records_[i])) % partitions.size();
      } else if (i > 0 && !(plugin_.groups && KeyOf(records_[i]) == KeyOf(records_[i - 1]))) {
        partition = i * partitions.size() / records_.size();
      }
      partitions[partition].push_back(records_[i].bytes.data());
    }
    return partitions;
  }

  void Reduce() {
    if (!result_.error.empty()) return;
    abi::Host task = task_;
    task.is_reduce = true;
    for (const std::vector<const char*>& partition : Shuffle()) {
      if (result_.error.empty()) TestAttempt(setup_, task, result_).Reduce(partition);
      ++task.index;
      task.first_rank += partition.size();
    }
  }

  const TestSetup& setup_;
  const abi::Plugin& plugin_;
  std::string folder_;
  abi::Host task_;  // What all tasks have in common.
  TestResult result_;
  std::map<std::string, std::string> unknown_params_;
  std::vector<std::string> tags_;
  std::list<TestFile> files_;
  std::vector<TestSplit> splits_;
  std::vector<TestRecord> records_;
};

}  // namespace mr::internal
