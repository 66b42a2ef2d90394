// The record's file, a partitioner, and a finish hook. The key is a word and a file, so combining
// drops the repeats and sorting orders the files. Partition keeps a word's keys on one reducer.
#include <mr/hash.h>
#include <mr/job.h>

struct InvertedIndex {
  using Key = std::pair<std::string_view, std::string_view>;

  std::string word;   // The one that this reducer has reached,
  std::string files;  // and its files so far.

  void Map(std::string_view line, mr::Emitter<InvertedIndex>& out) {
    const std::string_view file = mr::CurrentFile().name();
    for (std::string_view each : mr::Words(line)) out.Emit({each, file});
  }

  static void Combine(mr::None&, mr::None) {}

  uint32_t Partition(const Key& key, int reducers) { return mr::Hash(key.first) % reducers; }

  void Write(const Key& key, mr::Output& out) {
    if (key.first == word) {
      files.append(",").append(key.second);
    } else {
      EndReduce(out);
      word = key.first;
      files = key.second;
    }
  }

  void EndReduce(mr::Output& out) {
    if (!word.empty()) out.Write(word, files);
  }
};

MR_JOB(InvertedIndex, "inverted-index", "Lists the files that each word occurs in.");
