#include "tests/unit/engine/jobs/pairs.h"

struct SortedValues {
  using Key = std::string_view;
  using Value = std::string_view;
  static constexpr bool kSortValues = true;

  void Map(std::string_view line, mr::Emitter<SortedValues>& out) {
    const auto [key, value] = SplitPair(line);
    out.Emit(key, value);
  }

  int Partition(Key key, int reducers) { return key.size() % reducers; }

  // It leaves all but the first three values unread.
  void Reduce(Key key, mr::Values<Value>& values, mr::Output& out) {
    int left = 3;
    for (const Value value : values) {
      out.Write(key, value);
      if (--left == 0) break;
    }
  }
};

MR_JOB(SortedValues, "sorted-values", "Keeps each key's three least values.");
