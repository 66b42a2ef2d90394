// A job to copy and change:
//   docker compose run --rm client mr-submit word_lengths.cc --input sample --output lengths
#include <mr/job.h>

struct WordLengths {
  using Key = int64_t;
  using Value = int64_t;

  void Map(std::string_view line, mr::Emitter<WordLengths>& out) {
    for (const std::string_view word : mr::Words(line)) out.Emit(std::ssize(word), 1);
  }

  static void Combine(Value& total, Value more) { total += more; }
};

MR_JOB(WordLengths, "word-lengths", "Counts the words of each length.");
