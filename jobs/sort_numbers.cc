// Global ranks: under total order, each reducer knows how many records come before its own.
#include <mr/job.h>
#include <mr/table.h>

struct SortNumbers {
  using Input = mr::Table<int64_t>;
  using Key = int64_t;
  static constexpr bool kTotalOrder = true;

  void Map(int64_t number, mr::Emitter<SortNumbers>& out) { out.Emit(number); }

  void Write(Key number, mr::Output& out) { out.Write(out.rank(), number); }
};

MR_JOB(SortNumbers, "sort-numbers", "Sorts integers and ranks them from 1.");
