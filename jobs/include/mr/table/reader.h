// The part of a table's reader that does not depend on its columns' types.
#pragma once

#include <mr/input.h>
#include <mr/table/separator.h>

#include <cstdint>
#include <string>

namespace mr::internal {

class TableReader {
 public:
  MR_COLD void Close() const {
    if (fields_.unfinished().empty()) return;
    Fail(Concat({path_, ": a quote is never closed, in the row that starts: ",
                 Excerpt(fields_.unfinished())}));
  }

 protected:
  MR_COLD void Open(const InputFile& file, const Shape& shape, DateOrder date_order) {
    path_ = file.path();
    shape_ = &shape;
    survey_ = &surveys_.Choose(file, shape, date_order);
    char mark = form().spelling.decimal_mark;
    if (mark == 0) mark = survey_->rows.any_decimal_comma ? ',' : '.';
    quick_ = QuickForm(form().dialect, form().spelling, mark);
    quick_from_ = usual_quick_from_ =
        QuickForm::Suits(form().dialect, mark) ? survey_->headings.end : kNever;
  }

  // Parts a line into fields_, and returns how many rows they make. Throws if it is a bad record.
  MR_COLD size_t Split(const Line& line) {
    if (const Survey::Headings& headings = survey_->headings; headings.Has(line.index())) {
      if (line.index() + 1 == headings.end && headings.count > 0) {
        Note(Concat({path_, ": skipped as headings: ", headings.text}));
      }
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

  [[noreturn]] MR_COLD void Throw(const Line& line, const Complaint& complaint) const {
    if (complaint.needs_option) Refuse(complaint.reason);
    const size_t first_row = survey_->rows.first_line;
    if (!survey_->guesses_headings || line.index() >= first_row) Reject(complaint.reason);
    Reject(Concat(
        {complaint.reason, " (if it is a heading, add --header ", ToString(first_row), ")"}));
  }

  const Form& form() const { return survey_->form; }

  QuickForm quick_;
  uint64_t quick_from_ = 0;  // The first line that may take the fast path.
  std::string rest_;
  Fields fields_;

 private:
  static constexpr uint64_t kNever = UINT64_MAX;
  static constexpr size_t kMaxRowSize = 64 << 20;

  std::string_view path_;
  const Shape* shape_ = nullptr;
  Surveys surveys_;
  const Survey* survey_ = nullptr;
  uint64_t usual_quick_from_ = 0;
};

}  // namespace mr::internal
