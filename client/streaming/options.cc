#include "client/streaming/options.h"

#include <algorithm>
#include <iostream>

#include "client/streaming/flags.h"
#include "client/streaming/translate.h"

namespace millrace::streaming {
namespace {

SubmitOptions ParseOurs(std::vector<std::string> words) {
  words.insert(words.begin(), "mr-submit");
  std::vector<char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  return SubmitOptions::Parse(argv.size(), argv.data());
}

}  // namespace

absl::StatusOr<SubmitOptions> ParseOptions(std::vector<std::string> words,
                                           const HadoopConfiguration& site) {
  if (std::ranges::count(words, kJobName) == 0) return ParseOurs(words);
  std::vector<std::string> ours = words;
  ASSIGN_OR_RETURN(const HadoopFlags flags, HadoopFlags::TakeFrom(ours));
  if (flags.Has("help") || std::ranges::count(ours, "-h") > 0) {
    std::cout << HadoopFlags::Help() << "\n";
    return ParseOurs({"--help"});
  }
  SubmitOptions options = ParseOurs(ours);
  if (options.request.job != kJobName) return ParseOurs(words);
  if (options.list || options.describe) return options;
  RETURN_IF_ERROR(Translate(flags, site, options.cluster.remote.default_fs, options.request));
  return options;
}

}  // namespace millrace::streaming
