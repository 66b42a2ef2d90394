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
#include <mr/table/survey.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace mr {
namespace internal {

// The part of a table's reader that does not depend on its columns' types.
class TableReader {
 public:
  MR_COLD void Close() const {
    if (fields_.unfinished().empty()) return;
    Fail(path_ + ": a quote is never closed, in the row " + Excerpt(fields_.unfinished()));
  }

 protected:
  MR_COLD void Open(const InputFile& file, const Shape& shape, DateOrder date_order) {
    path_ = file.path();
    shape_ = &shape;
    survey_ = Survey::Choose(file, shape, date_order);
    char mark = form().spelling.decimal_mark;
    if (mark == 0) mark = survey_->has_decimal_commas() ? ',' : '.';
    quick_ = QuickForm(form().dialect, form().spelling, mark);
    quick_from_ = usual_quick_from_ =
        QuickForm::Suits(form().dialect, mark) ? survey_->headings_end() : kNever;
  }

  // Parts a line into fields_, and returns how many rows they make. Throws if it is a bad record.
  [[gnu::noinline]] size_t Split(const Line& line) {
    if (survey_->IsHeading(line.index())) {
      if (line.index() + 1 == survey_->headings_end()) NoteHeadings();
      return 0;
    }
    const Fields::Quoting quoting = fields_.Read(line.text(), form().dialect);
    const size_t unfinished = fields_.unfinished().size();
    quick_from_ = unfinished != 0 ? kNever : usual_quick_from_;
    if (unfinished > kMaxRowSize) Refuse("a quote is still open after 64 MiB");
    if (unfinished != 0) return 0;
    if (quoting != Fields::Quoting::kSound) Throw(line, ComplainOfQuoting(quoting));
    if (fields_.used() == 0) return 0;
    const size_t count = CountRows(fields_, form(), *shape_);
    if (count == 0) Throw(line, ComplainOfCount(fields_, form(), *shape_));
    return count;
  }

  [[noreturn]] MR_COLD void Throw(const Line& line, Complaint complaint) const {
    if (complaint.needs_option) Refuse(complaint.reason);
    if (survey_->MightBeHeading(line.index())) {
      complaint.reason.append(" (if the line is a heading, add --header ");
      complaint.reason.append(ToString(survey_->first_row())).append(")");
    }
    Reject(complaint.reason);
  }

  const Form& form() const { return survey_->form(); }

  QuickForm quick_;
  uint64_t quick_from_ = 0;  // The first line that may take the fast path.
  std::string rest_;
  Fields fields_;

 private:
  static constexpr uint64_t kNever = UINT64_MAX;
  static constexpr size_t kMaxRowSize = 64 << 20;

  MR_COLD void NoteHeadings() const {
    if (!survey_->headings().empty()) Note(path_ + ": skipped as headings: " + survey_->headings());
  }

  std::string path_;
  const Shape* shape_ = nullptr;
  std::optional<Survey> survey_;
  uint64_t usual_quick_from_ = 0;
};

// A table with dates declares this parameter for its job.
struct DateFormat {
  Param<std::string> pattern{
      "date-format", "The order of dates such as 03/12/1981: DD/MM/YYYY or MM/DD/YYYY.", ""};

  DateOrder order() const {
    const DateOrder order = DateOrderOf(*pattern);
    if (order == DateOrder::kUnknown && !pattern->empty()) {
      Fail("--param date-format=" + *pattern + " is not like DD/MM/YYYY, MM/DD/YYYY or YY/MM/DD");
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
  void Open(const InputFile& file) { TableReader::Open(file, kShape, date_format_.order()); }

  MR_INLINE void Read(const Line& line, auto&& visit) {
    Row row;
    QuickFields fields(line.text(), quick_);
    if (line.index() >= quick_from_ && row.Read(fields, quick_, rest_) && fields.Finish())
        [[likely]] {
      return row.Visit(visit);
    }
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
    QuickFields fields(line.text(), quick_);
    while (fields.HasNext()) {
      Row& row = rows_.emplace_back();
      if (!row.Read(fields, quick_, rest_) || row.MayHaveNumericName()) return false;
    }
    return true;
  }

  std::conditional_t<Row::kHasDates, DateFormat, NoDateFormat> date_format_;
  std::vector<Row> rows_;
};

}  // namespace internal

template <class... Columns>
using Table = internal::BasicTable<false, Columns...>;

// A table in which a line parted by blanks may hold several rows, as in "ann 80 bob 75". In such a
// line, a text column must not hold a number.
template <class... Columns>
using RepeatingTable = internal::BasicTable<true, Columns...>;

}  // namespace mr
