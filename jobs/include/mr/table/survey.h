// Working out a file's form from its first lines. Every split sees the same ones, so all agree.
#pragma once

#include <mr/input.h>
#include <mr/table/form.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mr::internal {

// How many lines are surveyed, after those that --header names.
inline constexpr size_t kSurveyLines = 25;
inline constexpr size_t kMaxHeadings = 5;

// The first lines of a file, read with one separator.
class Survey {
 public:
  Survey(const InputFile& file, const Shape& shape, const Form& form);

  const Form& form() const { return form_; }
  bool has_decimal_commas() const { return has_decimal_commas_; }

  // Lines from here on are past all headings.
  size_t headings_end() const { return headings_end_; }
  bool IsHeading(size_t line) const {
    return line < named_lines_ || (line < headings_end_ && (found_ >> (line - named_lines_) & 1));
  }
  // Whether the line comes before the first row, in a file whose headings were worked out.
  bool MightBeHeading(size_t line) const { return guessing_ && rows_ > 0 && line < first_row_; }
  size_t first_row() const { return first_row_; }
  // For the job's summary.
  const std::string& headings() const { return headings_; }

  // Tries each separator and picks one. Fails the job if none reads the file, or two do.
  static Survey Choose(const InputFile& file, const Shape& shape, DateOrder date_order);

 private:
  void Add(size_t first_line, size_t end_line, std::string_view text, Fields::Quoting quoting,
           Fields& fields);
  bool AddRows(Fields& fields, Complaint& complaint);
  bool LooksLikeHeading(const Fields& fields) const;
  void AddHeading(size_t end_line, std::string_view text, const Fields& fields);
  bool Beats(const Survey& earlier, bool is_job_output) const;
  void CheckForRows(const InputFile& file) const;
  [[noreturn]] static void FailAt(const InputFile& file, size_t line, std::string_view reason);

  const Shape* shape_;
  Form form_;
  bool guessing_;        // Neither --header nor _SUCCESS says how many headings there are.
  size_t named_lines_;   // By --header.
  size_t max_headings_;  // Lines with no text count for --header, but need not be counted.

  size_t text_lines_ = 0;
  size_t nearness_ = 0;  // Higher, the nearer those lines come to a row's count of fields.
  size_t heading_count_ = 0;
  size_t headings_end_ = 0;
  uint32_t found_ = 0;  // A bit for each surveyed line that is a heading.
  std::string headings_;
  bool filled_ = false;           // A line so far has filled every column.
  bool titles_unparted_ = false;  // A heading has no separator at all.

  size_t rows_ = 0;  // Lines that parse, or would once an option settles them.
  size_t first_row_ = 0;
  size_t fields_ = 0;
  bool has_commas_ = false;  // In their numbers.
  bool has_decimal_commas_ = false;
  bool doubtful_ = false;  // One of them has an ambiguous field.

  size_t complaint_line_ = 0;  // The first bad line, or else the last heading.
  Complaint complaint_;
  bool has_bad_line_ = false;
};

MR_COLD inline Survey::Survey(const InputFile& file, const Shape& shape, const Form& form)
    : shape_(&shape),
      form_(form),
      guessing_(file.options().header < 0 && !file.is_job_output()),
      named_lines_(file.options().header < 0 ? 0 : file.options().header),
      max_headings_(guessing_ ? kMaxHeadings : named_lines_),
      headings_end_(named_lines_) {
  form_.dialect.quotes = !file.is_job_output() || form.dialect.separator != "\t";
  form_.spelling.points_may_group = form.dialect.separator == ";";
  Fields fields;
  const std::span<const abi::Bytes> head = file.head();
  for (size_t line = 0, first = 0; line < head.size() && line < named_lines_ + kSurveyLines;) {
    const Fields::Quoting quoting = fields.Read(head[line++], form_.dialect);
    if (line == named_lines_ && !fields.unfinished().empty()) {
      fields = Fields();  // A quote in a named heading does not reach into the rows.
      first = line;
    } else if (fields.unfinished().empty()) {
      Add(first, line, head[first], quoting, fields);
      first = line;
    }
  }
  form_.spelling.points_may_group |= has_decimal_commas();
}

MR_COLD inline void Survey::Add(size_t first_line, size_t end_line, std::string_view text,
                                Fields::Quoting quoting, Fields& fields) {
  const bool sound = quoting == Fields::Quoting::kSound;
  if (sound && fields.used() == 0) return;
  if (first_line < named_lines_) return AddHeading(end_line, text, fields);
  ++text_lines_;
  nearness_ += fields.size() < shape_->columns
                   ? fields.size()
                   : shape_->columns + (fields.used() == shape_->columns ? 1 : 0);
  Complaint complaint;
  if (!sound) {
    complaint = ComplainOfQuoting(quoting);
  } else if (AddRows(fields, complaint)) {
    if (rows_++ == 0) first_row_ = first_line;
    return;
  }
  if (!has_bad_line_) {
    complaint_ = complaint;
    complaint_line_ = end_line - 1;
  }
  if (sound && rows_ == 0 && heading_count_ < max_headings_ && LooksLikeHeading(fields)) {
    AddHeading(end_line, text, fields);
    for (size_t line = first_line; line < end_line; ++line) found_ |= 1U << (line - named_lines_);
  } else {
    has_bad_line_ = true;
  }
  size_t filled = 0;
  while (filled < fields.size() && !fields[filled].empty()) ++filled;
  filled_ |= filled >= shape_->columns;
}

MR_COLD inline bool Survey::AddRows(Fields& fields, Complaint& complaint) {
  const size_t count = CountRows(fields, form_, *shape_);
  if (count == 0) {
    complaint = ComplainOfCount(fields, form_, *shape_);
    return false;
  }
  for (size_t first = 0; first < count * shape_->columns; first += shape_->columns) {
    const Misfit misfit = shape_->check(fields, first, form_.spelling, count > 1);
    if (IsAmbiguity(misfit.fault)) {
      doubtful_ = true;
    } else if (misfit.fault != Fault::kNone) {
      complaint = ComplainOfField(fields, misfit);
      return false;
    }
  }
  for (size_t i = 0; i < count * shape_->columns; ++i) {
    const size_t column = i % shape_->columns;
    if (column >= 64 || (shape_->numbers >> column & 1) == 0) continue;
    const size_t comma = fields[i].rfind(',');
    if (comma == std::string_view::npos) continue;
    has_commas_ = true;
    has_decimal_commas_ |= comma == FindDecimalMark(fields[i], form_.spelling);
  }
  // Any Rest counts as one field, or blanks would win by parting it into words.
  fields_ +=
      count * shape_->columns + (shape_->has_rest && fields.used() > shape_->columns ? 1 : 0);
  return true;
}

MR_COLD inline bool Survey::LooksLikeHeading(const Fields& fields) const {
  if (filled_ && shape_->columns > 1 && !form_.dialect.blanks()) return false;
  // In a longer line, a dash is a title's punctuation.
  const bool row_sized = fields.used() == shape_->columns;
  for (const std::string_view field : fields) {
    if (StartsLikeNumber(field) || MarksMissingValue(field)) return false;
    if (row_sized && (field == "-" || field == "?")) return false;
  }
  return true;
}

MR_COLD inline void Survey::AddHeading(size_t end_line, std::string_view text,
                                       const Fields& fields) {
  if (heading_count_++ < kMaxHeadings) {
    headings_.append(headings_.empty() ? "" : ", ").append(Excerpt(text));
  }
  if (end_line > headings_end_) headings_end_ = end_line;
  form_.named_columns = fields.used();
  titles_unparted_ |= fields.size() == 1;
}

MR_COLD inline bool Survey::Beats(const Survey& earlier, bool is_job_output) const {
  const bool after_tabs = earlier.form_.dialect.separator == "\t";
  // Between blanks a title such as "Scores 2024" is one more row, which must not win them the file.
  // Tabs are blanks too, so there only a title padded with tabs is told from a row.
  if (form_.dialect.blanks() && rows_ > earlier.rows_ && !earlier.has_bad_line_ &&
      earlier.rows_ > earlier.heading_count_ && !(after_tabs && earlier.titles_unparted_)) {
    return false;
  }
  if (rows_ != earlier.rows_) return rows_ > earlier.rows_;
  if (rows_ == 0) return nearness_ > earlier.nearness_;
  return fields_ > earlier.fields_ && !(is_job_output && after_tabs);
}

MR_COLD inline void Survey::FailAt(const InputFile& file, size_t line, std::string_view reason) {
  std::string message(file.path());
  message.append(":").append(ToString(line + 1)).append(": ").append(reason);
  Fail(message.append(": ").append(Excerpt(file.head()[line])));
}

MR_COLD inline void Survey::CheckForRows(const InputFile& file) const {
  if (rows_ > 0 || text_lines_ < 2) return;
  const bool whole = file.head_is_whole_file() && file.head().size() <= named_lines_ + kSurveyLines;
  // With the separator known, rows may still come later.
  if (!whole && file.options().separator.size != 0) return;
  std::string reason = complaint_.reason;
  if (!complaint_.needs_option) {
    reason += whole ? " (the file has no row; check --separator and --encoding)"
                    : " (its first 25 lines have no row; check --separator and --header)";
  }
  FailAt(file, complaint_line_, reason);
}

MR_COLD inline Survey Survey::Choose(const InputFile& file, const Shape& shape,
                                     DateOrder date_order) {
  const abi::InputOptions& options = file.options();
  const auto survey = [&](std::string_view separator) {
    Form form;
    form.dialect.separator = separator;
    form.dialect.multiline = options.multiline;
    form.spelling.decimal_mark = options.decimal_mark.size != 0 ? *options.decimal_mark.data : '\0';
    form.spelling.date_order = date_order;
    return Survey(file, shape, form);
  };
  const std::string_view given = options.separator;
  Survey best = survey(given.empty() ? "\t" : given);
  if (given.empty()) {
    for (const char* separator : {";", "|", ",", " "}) {
      Survey next = survey(separator);
      if (next.form_.dialect.blanks() && best.form_.dialect.separator == "," &&
          next.rows_ == best.rows_ && next.has_commas_) {
        // Rows such as "ann 80,5".
        if (next.form_.spelling.decimal_mark == ',') return next;
        FailAt(file, next.first_row_,
               next.doubtful_ ? "the rows read two ways; add --separator , or else --separator ' ' "
                                "and --decimal-mark"
                              : "the rows read two ways; add --separator , or --separator ' '");
      }
      if (next.Beats(best, file.is_job_output())) best = std::move(next);
    }
  }
  best.CheckForRows(file);
  return best;
}

}  // namespace mr::internal
