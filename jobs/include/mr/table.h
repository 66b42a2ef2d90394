// Input as rows of typed columns, in any of the forms that docs/input.md lists:
//
//   using Input = mr::Table<std::string_view, mr::Skip, mr::Decimal>;
//   void Map(std::string_view name, mr::Decimal price, mr::Emitter<Job>& out);
//
// A column is std::string_view, an integer type, double, mr::Decimal, mr::Date or mr::Time, and
// must not be empty unless it is a std::optional of one; or mr::Skip; or, last, mr::Rest. Text
// lasts until Map returns. A line that does not fit is a bad record.
#pragma once

#include <mr/date.h>
#include <mr/decimal.h>
#include <mr/input.h>
#include <mr/mean.h>
#include <mr/param.h>
#include <mr/table/reader.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mr {
namespace internal {

// A table with dates declares this parameter for its job.
struct DateFormat {
  Param<std::string> pattern{
      "date-format", "The order of dates such as 03/12/1981: DD/MM/YYYY or MM/DD/YYYY.", ""};

  DateOrder order() const {
    const DateOrder order = DateOrderOf(*pattern);
    if (order == DateOrder::kUnknown && !pattern->empty()) {
      Fail(Concat(
          {"--param date-format=", *pattern, " is not like DD/MM/YYYY, MM/DD/YYYY or YY/MM/DD"}));
    }
    return order;
  }
};

struct NoDateFormat {
  DateOrder order() const { return DateOrder::kUnknown; }
};

template <bool kRepeats, class... Columns>
class BasicTable : public TableReader {
  static_assert((Column<Columns> && ...), "mr/table.h lists the types that a column may have");

 public:
  [[gnu::noinline]] BasicTable() = default;
  [[gnu::noinline]] ~BasicTable() = default;

  MR_COLD void Open(const InputFile& file) {
    TableReader::Open(file, kShape, date_format_.order());
  }

  MR_INLINE void Read(const Line& line, auto&& visit) {
    Row row;
    QuickFields fields(line.text(), quick_, Row::kColumns > 2);
    const bool expect_several = kRepeats && several_;
    if (line.index() >= quick_from_ && !expect_several && row.ReadLast(fields, quick_, rest_))
        [[likely]] {
      return row.Visit(visit);
    }
    ReadGenerally(line, visit);
  }

 protected:
  MR_INLINE void ReadGenerally(const Line& line, auto&& visit) {
    ReadRows(line);
    for (const Row& each : rows_) each.Visit(visit);
  }

 private:
  using Row = internal::Row<Columns...>;
  static_assert(Row::kColumns > 0 && !(kRepeats && Row::kHasRest));
  static constexpr Shape kShape = {Row::kColumns, Row::kNumbers, Row::kHasRest, kRepeats,
                                   Row::Check};

  // Fills rows_. The whole line is parsed before Map sees any of it, so a bad one emits nothing.
  [[gnu::noinline]] void ReadRows(Line line) {
    if constexpr (kRepeats) {
      if (ReadSeveralQuickly(line)) return;
    }
    rows_.clear();
    const size_t count = Split(line);
    for (size_t i = 0; i < count; ++i) {
      const Misfit misfit =
          rows_.emplace_back().Parse(fields_, i * Row::kColumns, form().spelling, count > 1);
      if (misfit.fault != Fault::kNone) Throw(line, ComplainOfField(fields_, misfit));
    }
  }

  bool ReadSeveralQuickly(const Line& line) {
    if (!quick_.blanks || line.index() < quick_from_) return false;
    rows_.clear();
    QuickFields fields(line.text(), quick_, true);
    while (fields.HasNext()) {
      Row& row = rows_.emplace_back();
      if (!row.Read(fields, quick_, rest_) || row.MayHaveNumericName()) return false;
    }
    several_ = rows_.size() > 1;
    return true;
  }

  std::conditional_t<Row::kHasDates, DateFormat, NoDateFormat> date_format_;
  std::vector<Row> rows_;
  bool several_ = false;  // The last line held several rows, so the next probably does.
};

}  // namespace internal

template <class... Columns>
using Table = internal::BasicTable<false, Columns...>;

// A table in which a line parted by blanks may hold several rows, as in "ann 80 bob 75". In such a
// line, a text column must not hold a number.
template <class... Columns>
using RepeatingTable = internal::BasicTable<true, Columns...>;

}  // namespace mr
