// The smallest whole job: Map emits, and Combine folds the values of each key.
#include <mr/job.h>

struct WordCount {
  using Key = std::string_view;
  using Value = int64_t;

  void Map(std::string_view line, mr::Emitter<WordCount>& out) {
    for (const Key word : mr::Words(line)) out.Emit(word, 1);
  }

  static void Combine(Value& total, Value more) { total += more; }
};

MR_JOB(WordCount, "wordcount", "Counts how often each word occurs.");
