#include "client/streaming/flags.h"

#include <algorithm>

namespace millrace::streaming {
namespace {

enum class Takes : uint8_t { kNothing, kOneWord, kWords };
enum Trait : uint8_t { kGeneric = 1, kIgnored = 2, kAlsoOurs = 4 };

struct Flag {
  std::string_view name;
  Takes takes = Takes::kOneWord;
  int traits = 0;
  std::string_view present_name = name;
};

constexpr Flag kFlags[] = {
    {"D", Takes::kOneWord, kGeneric},
    {"conf", Takes::kOneWord, kGeneric},
    {"fs", Takes::kOneWord, kGeneric},
    {"files", Takes::kOneWord, kGeneric},
    {"archives", Takes::kOneWord, kGeneric},
    {"jt", Takes::kOneWord, kGeneric | kIgnored},
    {"libjars", Takes::kOneWord, kGeneric | kIgnored},
    {"tokenCacheFile", Takes::kOneWord, kGeneric | kIgnored},
    {"input", Takes::kWords, kAlsoOurs},
    {"output", Takes::kOneWord, kAlsoOurs},
    {"mapper"},
    {"combiner"},
    {"reducer"},
    {"numReduceTasks"},
    {"partitioner"},
    {"inputformat"},
    {"outputformat"},
    {"inputreader"},
    {"io"},
    {"file", Takes::kWords, kAlsoOurs},
    {"cmdenv", Takes::kWords},
    {"lazyOutput", Takes::kNothing},
    {"background", Takes::kNothing},
    {"help", Takes::kNothing},
    {"info", Takes::kNothing, 0, "help"},
    {"mapdebug", Takes::kOneWord, kIgnored},
    {"reducedebug", Takes::kOneWord, kIgnored},
    {"verbose", Takes::kNothing, kIgnored | kAlsoOurs},
    {"debug", Takes::kNothing, kIgnored | kAlsoOurs},
    {"jobconf", Takes::kWords, 0, "D"},
    {"additionalconfspec", Takes::kOneWord, 0, "conf"},
    {"dfs", Takes::kOneWord, 0, "fs"},
    {"cacheFile", Takes::kWords, 0, "files"},
    {"cacheArchive", Takes::kWords, 0, "archives"},
};

// As in Hadoop, a flag may have two dashes.
const Flag* FindFlag(std::string_view word) {
  if (!word.starts_with('-')) return nullptr;
  const bool two_dashes = word.starts_with("--");
  const Flag* const flag = std::ranges::find(kFlags, word.substr(two_dashes ? 2 : 1), &Flag::name);
  return flag == std::end(kFlags) || (two_dashes && (flag->traits & kAlsoOurs) != 0) ? nullptr
                                                                                     : flag;
}

// Makes two words of -Dname=value, or of -flag=value.
void PartFromValue(std::vector<std::string>& words, size_t at) {
  const std::string word = words[at];
  const bool is_property = word.starts_with("-D") && word.size() > 2;
  const size_t end = is_property ? 2 : word.find('=');
  if (end == std::string::npos || FindFlag(word.substr(0, end)) == nullptr) return;
  words[at].resize(end);
  words.insert(words.begin() + at + 1, word.substr(is_property ? end : end + 1));
}

}  // namespace

absl::StatusOr<HadoopFlags> HadoopFlags::TakeFrom(std::vector<std::string>& words) {
  HadoopFlags flags;
  for (size_t at = 0; at < words.size();) {
    ASSIGN_OR_RETURN(const bool taken, flags.TakeOne(words, at, false));
    if (!taken) ++at;
  }
  return flags;
}

absl::StatusOr<HadoopFlags> HadoopFlags::TakeGenericFrom(std::vector<std::string>& words) {
  HadoopFlags flags;
  for (bool taken = true; taken && !words.empty();) {
    ASSIGN_OR_RETURN(taken, flags.TakeOne(words, 0, true));
  }
  return flags;
}

absl::StatusOr<bool> HadoopFlags::TakeOne(std::vector<std::string>& words, size_t at,
                                          bool only_generic) {
  PartFromValue(words, at);
  const Flag* const flag = FindFlag(words[at]);
  if (flag == nullptr || (only_generic && (flag->traits & kGeneric) == 0)) return false;
  std::vector<std::string>& values = values_[std::string(flag->present_name)];
  size_t end = at + 1;
  if (flag->takes != Takes::kNothing) {
    if (end == words.size() || FindFlag(words[end]) != nullptr) {
      return Invalid("{} needs a value", words[at]);
    }
    do {
      values.push_back(words[end++]);
    } while (flag->takes == Takes::kWords && end < words.size() && !words[end].starts_with('-'));
  }
  words.erase(words.begin() + at, words.begin() + end);
  return true;
}

std::vector<std::string> HadoopFlags::All(const std::string& flag) const {
  return Has(flag) ? values_.at(flag) : std::vector<std::string>();
}

std::optional<std::string> HadoopFlags::Last(const std::string& flag) const {
  return Has(flag) ? std::optional(values_.at(flag).back()) : std::nullopt;
}

std::vector<std::string> HadoopFlags::Ignored() const {
  std::vector<std::string> ignored;
  for (const Flag& flag : kFlags) {
    const std::string name(flag.name);
    if ((flag.traits & kIgnored) != 0 && Has(name)) ignored.push_back("-" + name);
  }
  return ignored;
}

std::string_view HadoopFlags::Help() {
  return R"(Runs a Hadoop Streaming job: commands that read lines, and print KEY<tab>VALUE lines.

  mr-submit streaming -files map.py,reduce.py -input logs -output counts \
      -mapper map.py -reducer reduce.py

Hadoop's flags:
  -input PATH...          Files, folders, globs or URLs, parted by commas or spaces
  -output DIR             A new folder for the parts
  -mapper COMMAND         Commands are cut into words, but no shell runs them
  -combiner COMMAND
  -reducer COMMAND        Or NONE, or aggregate; by default the sorted records pass through
  -numReduceTasks N       Default 1; with 0, the maps write the output
  -files PATH[#NAME],...  Ship files or folders to each task's folder; so does -file PATH
  -archives PATH[#NAME]   Ship and unpack .zip, .jar, .tar, .tgz or .tar.gz files
  -cmdenv NAME=VALUE      A variable for the commands
  -D NAME=VALUE           A Hadoop property; -conf FILE reads them from XML
  -fs URL                 Where bare paths lie
  -inputformat CLASS      TextInputFormat, KeyValueTextInputFormat or NLineInputFormat
  -partitioner CLASS      HashPartitioner or KeyFieldBasedPartitioner
  -lazyOutput             A task that writes nothing leaves no part
  -background             As --detach

mr-submit's own options may stand among them.
)";
}

std::vector<std::string> SplitPathLists(const std::vector<std::string>& lists) {
  std::vector<std::string> paths;
  for (const std::string& list : lists) {
    paths.emplace_back();
    int depth = 0;
    for (const char c : list) {
      depth += c == '{' ? 1 : c == '}' ? -1 : 0;
      if (c == ',' && depth <= 0) {
        paths.emplace_back();
      } else {
        paths.back() += c;
      }
    }
  }
  std::erase(paths, "");
  return paths;
}

}  // namespace millrace::streaming
