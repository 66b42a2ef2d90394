// A reduce-side join of two tagged inputs. Values are sorted so that a key's left rows come first,
// and only those are held in memory.
#include <mr/job.h>
#include <mr/table.h>

struct Join {
  using Input = mr::Table<std::string_view, mr::Rest>;
  using Key = std::string_view;
  using Value = std::pair<bool, std::string_view>;  // Whether it is a right row, and its fields.
  static constexpr bool kSortValues = true;

  mr::InputTag left{"left", "Rows that start with the key. Put the side with fewer per key here."};
  mr::InputTag right{"right", "Rows that start with the key."};
  std::vector<std::string> left_rows;

  void Map(std::string_view key, std::string_view fields, mr::Emitter<Join>& out) {
    out.Emit(key, {right.is_current(), fields});
  }

  void Reduce(Key key, mr::Values<Value>& rows, mr::Output& out) {
    left_rows.clear();
    for (const auto [is_right, fields] : rows) {
      if (is_right) {
        for (const std::string& left_fields : left_rows) out.Write(key, left_fields, fields);
      } else {
        left_rows.emplace_back(fields);
      }
    }
  }
};

MR_JOB(Join, "join", "Pairs the rows of two tables that have the same first column.");
