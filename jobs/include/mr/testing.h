// Runs a job in memory, for its author's tests. Include this before the job's source:
//
//   #include <mr/testing.h>
//   #include "word_count.cc"
//
//   TEST(WordCount, CountsRepeats) {
//     EXPECT_EQ(mr::Test<WordCount>().Input("b a b").Output(), "a\t1\nb\t2\n");
//   }
//
// It needs no cluster, no library and no particular test framework. Run one job at a time. A job
// that uses mr::Pattern also needs mr/testing/patterns.h.
#pragma once

#include <mr/job.h>
#include <mr/testing/job.h>

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

// A test program may hold many jobs, and is not a plugin.
#undef MR_JOB
#define MR_JOB(Job, name, help) static_assert(true)

namespace mr {

// A run that is being set up. Each setter stands for the mr-submit option of that name.
class TestRun {
 public:
  explicit TestRun(const abi::Plugin& plugin) { setup_.plugin = plugin; }

  // Adds an input file.
  TestRun& Input(std::string text, std::string name = "input") {
    setup_.inputs.push_back({std::move(name), std::move(text)});
    return *this;
  }
  TestRun& TaggedInput(const std::string& tag, std::string text) {
    setup_.inputs.push_back({tag, std::move(text), tag});
    return *this;
  }
  // Adds an input that another job wrote.
  TestRun& JobOutput(std::string text) {
    setup_.inputs.push_back({"part-r-00000", std::move(text), "", true});
    return *this;
  }
  TestRun& File(const std::string& name, std::string text) {
    return Set(setup_.side_files[name], std::move(text));
  }
  TestRun& Param(const std::string& name, std::string value) {
    return Set(setup_.params[name], std::move(value));
  }

  TestRun& Separator(std::string text) { return Set(setup_.separator, std::move(text)); }
  TestRun& DecimalMark(std::string mark) { return Set(setup_.decimal_mark, std::move(mark)); }
  TestRun& Header(int64_t lines) { return Set(setup_.header, lines); }
  TestRun& Multiline() { return Set(setup_.multiline, true); }
  TestRun& SkipBadRecords(size_t count) { return Set(setup_.skip_bad_records, count); }
  // At least 1. Keys are not shared out as a cluster would, unless the job has a Partition.
  TestRun& Reducers(uint32_t count) { return Set(setup_.reducers, count); }
  // Cuts files into maps of this many records. At 1, a Combine that is not associative shows.
  TestRun& RecordsPerMap(size_t count) { return Set(setup_.records_per_map, count); }

  TestResult Run() const { return internal::TestJob(setup_).Run(); }

  // The parts, one after another. Throws std::runtime_error if the job fails.
  std::string Output() const {
    const TestResult result = Run();
    if (!result.error.empty()) throw std::runtime_error(result.error);
    return result.output;
  }

 private:
  template <class T>
  TestRun& Set(T& setting, T value) {
    setting = std::move(value);
    return *this;
  }

  internal::TestSetup setup_;
};

template <class Job>
TestRun Test() {
  return TestRun(internal::MakePlugin<Job>("test", ""));
}

}  // namespace mr
