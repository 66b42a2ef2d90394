// Reading a file's first lines with one separator, to find its headings and see how well that
// separator fits. Every split sees the same lines, so all agree.
#pragma once

#include <mr/input.h>
#include <mr/table/form.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace mr::internal {

class Survey {
 public:
  // How many lines it reads, after those that --header names.
  static constexpr size_t kLines = 25;
  static constexpr size_t kMaxHeadings = 5;

  struct Headings {
    size_t named = 0;    // The lines that --header names, empty ones included.
    uint32_t found = 0;  // A bit for each further line that is a heading.
    size_t end = 0;      // The line after the last.
    size_t count = 0;
    bool any_unparted = false;  // One of them has no separator at all.
    std::string text;           // For the job's summary.

    bool Has(size_t line) const {
      return line < named || (line < end && (found >> (line - named) & 1) != 0);
    }
  };

  // The lines that parse, or that would once an option settles them.
  struct Rows {
    size_t count = 0;
    size_t first_line = 0;
    size_t fields = 0;
    bool any_ambiguous = false;
    bool any_comma = false;  // In a number.
    bool any_decimal_comma = false;
  };

  // The lines that do not parse, headings included.
  struct Others {
    size_t count = 0;
    size_t nearness = 0;  // Higher, the nearer they come to a row's count of fields.
    bool any_full = false;
    bool any_bad = false;
    size_t line = 0;  // The first bad one, or else the last.
    Complaint complaint;
  };

  Survey(const InputFile& file, const Shape& shape, std::string_view separator, DateOrder order);
  MR_COLD ~Survey() = default;

  Form form;
  bool guesses_headings;  // Neither --header nor _SUCCESS says how many there are.
  Headings headings;
  Rows rows;
  Others others;

 private:
  // A row's lines, which are several only under --multiline.
  struct Place {
    size_t first;
    size_t end;
    std::string_view text;
  };

  void Add(Place place, Fields::Quoting quoting, Fields& fields);
  // False if a field does not fit.
  bool AddRows(Place place, Fields& fields, size_t count);
  void AddOther(Place place, const Fields& fields, bool well_quoted);
  void AddHeading(Place place, const Fields& fields);
  bool LooksLikeHeading(const Fields& fields) const;

  const Shape& shape_;
};

MR_COLD inline Survey::Survey(const InputFile& file, const Shape& shape, std::string_view separator,
                              DateOrder order)
    : guesses_headings(file.options().header < 0 && !file.is_job_output()), shape_(shape) {
  const abi::InputOptions& options = file.options();
  form.dialect = {separator, !file.is_job_output() || separator != "\t", options.multiline};
  form.spelling = {options.decimal_mark.size != 0 ? *options.decimal_mark.data : '\0',
                   separator == ";", order};
  headings.named = headings.end = options.header < 0 ? 0 : options.header;

  Fields fields;
  const std::span<const abi::Bytes> head = file.head();
  for (size_t first = 0, end = 1; end <= head.size() && end <= headings.named + kLines; ++end) {
    const Fields::Quoting quoting = fields.Read(head[end - 1], form.dialect);
    if (end == headings.named) fields.AbandonRow();
    if (!fields.unfinished().empty()) continue;
    Add({first, end, head[first]}, quoting, fields);
    first = end;
  }
  form.spelling.points_may_group |= rows.any_decimal_comma;
}

MR_COLD inline void Survey::Add(Place place, Fields::Quoting quoting, Fields& fields) {
  const bool well_quoted = quoting == Fields::Quoting::kSound;
  if (well_quoted && fields.used() == 0) return;
  if (place.first < headings.named) return AddHeading(place, fields);
  const size_t count = well_quoted ? CountRows(fields, form, shape_) : 0;
  if (count != 0 && AddRows(place, fields, count)) return;
  if (count == 0 && !others.any_bad) {
    others.complaint =
        well_quoted ? ComplainOfCount(fields, form, shape_) : ComplainOfQuoting(quoting);
  }
  AddOther(place, fields, well_quoted);
}

MR_COLD inline bool Survey::AddRows(Place place, Fields& fields, size_t count) {
  const size_t size = count * shape_.columns;
  for (size_t first = 0; first < size; first += shape_.columns) {
    const Misfit misfit = shape_.check(fields, first, form.spelling, count > 1);
    rows.any_ambiguous |= IsAmbiguity(misfit.fault);
    if (misfit.fault == Fault::kNone || IsAmbiguity(misfit.fault)) continue;
    if (!others.any_bad) others.complaint = ComplainOfField(fields, misfit);
    return false;
  }
  for (size_t i = 0; i < size; ++i) {
    const size_t column = i % shape_.columns;
    const size_t comma = fields[i].rfind(',');
    if (comma == std::string_view::npos || column >= 64 || !(shape_.numbers >> column & 1))
      continue;
    rows.any_comma = true;
    rows.any_decimal_comma |= comma == FindDecimalMark(fields[i], form.spelling);
  }
  if (rows.count++ == 0) rows.first_line = place.first;
  // Any Rest counts as one field, or blanks would win by parting it into words.
  rows.fields += size + (shape_.has_rest && fields.used() > size ? 1 : 0);
  return true;
}

MR_COLD inline void Survey::AddOther(Place place, const Fields& fields, bool well_quoted) {
  ++others.count;
  others.nearness += fields.size() < shape_.columns ? fields.size() : shape_.columns;
  others.nearness += fields.used() == shape_.columns ? 1 : 0;
  if (!others.any_bad) others.line = place.end - 1;

  // Whoever leaves empty lines out of --header's count is owed as many more headings.
  const size_t most = guesses_headings ? kMaxHeadings : headings.named;
  if (well_quoted && rows.count == 0 && headings.count < most && LooksLikeHeading(fields)) {
    AddHeading(place, fields);
    for (size_t i = place.first; i < place.end; ++i) headings.found |= 1U << (i - headings.named);
  } else {
    others.any_bad = true;
  }
  size_t filled = 0;
  while (filled < fields.size() && !fields[filled].empty()) ++filled;
  others.any_full |= filled >= shape_.columns;
}

MR_COLD inline void Survey::AddHeading(Place place, const Fields& fields) {
  if (headings.count++ < kMaxHeadings) {
    Append(headings.text, {headings.text.empty() ? "\"" : ", \"", Excerpt(place.text), "\""});
  }
  if (place.end > headings.end) headings.end = place.end;
  headings.any_unparted |= fields.size() == 1;
  form.named_columns = fields.used();
}

MR_COLD inline bool Survey::LooksLikeHeading(const Fields& fields) const {
  if (others.any_full && shape_.columns > 1 && !form.dialect.blanks()) return false;
  // In a longer line, a dash is a title's punctuation.
  const bool row_sized = fields.used() == shape_.columns;
  for (const std::string_view field : fields) {
    if (StartsLikeNumber(field) || MarksMissingValue(field)) return false;
    if (row_sized && (field == "-" || field == "?")) return false;
  }
  return true;
}

}  // namespace mr::internal
