// The engine against a naive in-memory MapReduce, over random inputs, splits, budgets and reducers.
#include <gtest/gtest.h>

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <sstream>

#include "common/counters.h"
#include "tests/unit/engine/job_run.h"

namespace millrace {
namespace {

using Lines = std::vector<std::string>;

std::string Join(const Lines& parts) {
  return std::accumulate(parts.begin(), parts.end(), std::string());
}

Lines LinesOf(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of("\r\n"), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(text.size(), end + (text.substr(end, 2) == "\r\n" ? 2 : 1)));
  }
  return lines;
}

// In key order, with each key's values in input order.
std::map<std::string, Lines> GroupsOf(const Lines& lines) {
  std::map<std::string, Lines> groups;
  for (const std::string& line : lines) {
    const size_t space = std::min(line.find(' '), line.size());
    groups[line.substr(0, space)].push_back(line.substr(std::min(space + 1, line.size())));
  }
  return groups;
}

Lines ModelSort(Lines lines) {
  std::ranges::sort(lines);
  return lines;
}

Lines ModelDedup(const Lines& lines) {
  const std::set<std::string> distinct(lines.begin(), lines.end());
  return {distinct.begin(), distinct.end()};
}

Lines ModelWordCount(const Lines& lines) {
  std::map<std::string, int> counts;
  for (const std::string& line : lines) {
    std::istringstream words(line);
    for (std::string word; words >> word;) ++counts[word];
  }
  Lines out;
  for (const auto& [word, count] : counts) out.push_back(word + '\t' + std::to_string(count));
  return out;
}

Lines ModelCollect(const Lines& lines) {
  Lines out;
  for (const auto& [key, values] : GroupsOf(lines)) {
    out.push_back(key + '\t');
    for (const std::string& value : values) out.back() += value + ',';
  }
  return out;
}

Lines ModelRank(const Lines& lines) {
  Lines out;
  for (const auto& [key, values] : GroupsOf(lines)) {
    for (const std::string& value : values) {
      out.push_back(fmt::format("{}\t{}\t{}", out.size() + 1, key, value));
    }
  }
  return out;
}

Lines ModelLengths(const Lines& lines) {
  std::multiset<int, std::greater<>> lengths;
  for (const std::string& line : lines) lengths.insert(static_cast<int>(line.size()) - 3);
  Lines out;
  for (const int length : lengths) out.push_back(std::to_string(length));
  return out;
}

Lines ModelSortedValues(const Lines& lines) {
  Lines out;
  for (auto& [key, values] : GroupsOf(lines)) {
    std::ranges::sort(values);
    values.resize(std::min<size_t>(values.size(), 3));
    for (const std::string& value : values) out.push_back(fmt::format("{}\t{}", key, value));
  }
  return out;
}

struct Model {
  std::string job;
  std::function<Lines(const Lines&)> run;
  bool total_order;
};

void PrintTo(const Model& model, std::ostream* out) { *out << model.job; }

class Dice {
 public:
  explicit Dice(int seed) : random_(seed) {}

  size_t Below(size_t limit) { return random_() % limit; }
  template <class T>
  T OneOf(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }

  // Few letters and shared prefixes make ties; zero and 255 are what padding could be taken for.
  std::string Text(size_t lines) {
    const std::string letters =
        OneOf<std::string>({"a", "ab", {"\0\1\xFF", 3}, "abcdefghijklmnop"});
    const std::string prefix(OneOf<size_t>({0, 0, 3, 13, 70, 600}), 'p');
    const auto longest = OneOf<size_t>({2, 6, 20, 300});
    const auto word = [&] {
      std::string text = Below(8) == 0 ? "" : prefix;
      for (size_t size = Below(longest + 1); size > 0; --size)
        text += letters[Below(letters.size())];
      return text;
    };
    const bool mixed_ends = Below(3) == 0;
    std::string text;
    for (size_t line = 0; line < lines && text.size() < 600'000; ++line) {
      text += word();
      for (size_t more = Below(3); more > 0; --more) text += ' ' + word();
      text += mixed_ends ? OneOf({"\n", "\r\n", "\r"}) : "\n";
    }
    if (!text.empty() && Below(2) == 0) text.pop_back();
    return text;
  }

 private:
  std::mt19937_64 random_;
};

void ExpectSame(const Model& model, const Lines& input, const Lines& parts) {
  const Lines expected = model.run(input);
  if (model.total_order) {
    EXPECT_TRUE(LinesOf(Join(parts)) == expected);
    return;
  }
  // Each part is in the model's order, and together they are all of it.
  EXPECT_TRUE(ModelSort(LinesOf(Join(parts))) == ModelSort(expected));
  for (const std::string& part : parts) {
    auto place = expected.begin();
    for (const std::string& line : LinesOf(part)) place = std::find(place, expected.end(), line);
    EXPECT_TRUE(part.empty() || place != expected.end());
  }
}

class ModelTest : public testing::TestWithParam<Model> {};

TEST_P(ModelTest, AgreesOnRandomJobs) {
  for (int seed = 0; seed < 40 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    Dice dice(seed);
    JobRun job(GetParam().job);
    job.base().set_reducers(dice.OneOf({1, 2, 3, 8}));
    job.base().mutable_settings()->set_memory(dice.OneOf({600, 5000, 100'000, 1 << 20, 64 << 20}));
    Lines input;
    for (size_t file = 1 + dice.Below(2); file > 0; --file) {
      const std::string text = dice.Text(dice.OneOf({0, 3, 12, 300, 12'000}));
      const size_t splits = dice.OneOf({1, 2, 7, 60});
      job.AddInput(std::to_string(file), text, text.size() < 150 ? 1 : text.size() / splits + 1);
      std::ranges::copy(LinesOf(text), std::back_inserter(input));
    }
    const Lines parts = job.Run();
    EXPECT_EQ(parts.size(), job.base().reducers());
    EXPECT_EQ(job.Counter(counters::kMapInputRecords), input.size());
    ExpectSame(GetParam(), input, parts);
  }
}

TEST_P(ModelTest, AgreesOnMoreRunsThanOneMergeTakes) {
  Dice dice(1);
  std::string text;
  for (int i = 0; i < 30'000; ++i) text += fmt::format("{} {}\n", dice.Below(500), i);
  JobRun job(GetParam().job);
  job.base().mutable_settings()->set_memory(2000);
  job.AddInput("in", text, text.size() / 40);
  ExpectSame(GetParam(), LinesOf(text), job.Run());
  EXPECT_GT(job.Counter(counters::kSpilledBytes), 0);
}

// The combiner's table grows, fills, steps aside and comes back.
TEST_P(ModelTest, AgreesOnManyKeys) {
  Dice dice(2);
  std::string text;
  for (int i = 0; i < 140'000; ++i) text += fmt::format("{:x}\n", i * 7919);
  for (int i = 0; i < 20'000; ++i) text += fmt::format("{:x} v\n", dice.Below(3000) * 7919);
  for (const int memory : {1 << 20, 64 << 20}) {
    JobRun job(GetParam().job);
    job.base().mutable_settings()->set_memory(memory);
    job.AddInput("in", text);
    EXPECT_TRUE(LinesOf(Join(job.Run())) == GetParam().run(LinesOf(text)));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Engine, ModelTest,
    testing::Values(Model{"sort", ModelSort, true}, Model{"dedup", ModelDedup, false},
                    Model{"wordcount", ModelWordCount, false}, Model{"collect", ModelCollect, true},
                    Model{"concatenate", ModelCollect, false}, Model{"rank", ModelRank, true},
                    Model{"lengths", ModelLengths, true},
                    Model{"sorted_values", ModelSortedValues, false}));

}  // namespace
}  // namespace millrace
