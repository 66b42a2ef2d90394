// A table as input, and a value that combines exactly. A mean of means would be wrong, so mr::Mean
// carries a sum and a count, and divides only when it is printed.
#include <mr/job.h>
#include <mr/table.h>

struct Average {
  using Input = mr::RepeatingTable<std::string_view, mr::Decimal>;
  using Key = std::string_view;
  using Value = mr::Mean;

  void Map(std::string_view name, mr::Decimal score, mr::Emitter<Average>& out) {
    out.Emit(name, score);
  }

  static void Combine(Value& total, const Value& more) { total += more; }
};

MR_JOB(Average, "average", "Finds each name's mean score in rows of name and score.");
