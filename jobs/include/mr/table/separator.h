// Choosing a file's separator, and refusing a file that no separator reads, or that two do.
#pragma once

#include <mr/input.h>
#include <mr/table/survey.h>

#include <optional>
#include <string>
#include <string_view>

namespace mr::internal {

[[noreturn]] MR_COLD inline void FailAtLine(const InputFile& file, size_t line,
                                            std::string_view reason, std::string_view advice) {
  Fail(Concat({file.path(), ":", ToString(line + 1), ": ", reason, advice, ": ",
               Excerpt(file.head()[line])}));
}

MR_COLD inline bool HeadHolds(const InputFile& file, char c) {
  for (const std::string_view line : file.head()) {
    if (line.find(c) != line.npos) return true;
  }
  return false;
}

// Whether `next` reads the file better than `best`, whose separator is preferred in a tie.
MR_COLD inline bool ReadsBetter(const InputFile& file, const Survey& next, const Survey& best) {
  const bool best_is_tab = best.form.dialect.separator == "\t";
  if (next.form.dialect.blanks() && best.form.dialect.separator == "," &&
      next.rows.count == best.rows.count && next.rows.any_comma) {
    // Rows such as "ann 80,5".
    if (next.form.spelling.decimal_mark == ',') return true;
    FailAtLine(file, next.rows.first_line,
               "the rows read two ways; add --separator ',' or --separator ' '",
               next.rows.any_ambiguous ? " with --decimal-mark" : "");
  }
  if (next.rows.count == best.rows.count) {
    if (next.rows.count == 0) return next.others.nearness > best.others.nearness;
    return next.rows.fields > best.rows.fields && !(best_is_tab && file.is_job_output());
  }
  // Between blanks a title such as "Scores 2024" is one more row, which must not win them the file.
  // Tabs are blanks too, so there only a title padded with tabs is told from a row.
  const bool gains_only_titles = next.form.dialect.blanks() && !best.others.any_bad &&
                                 best.rows.count > best.headings.count &&
                                 !(best_is_tab && best.headings.any_unparted);
  return next.rows.count > best.rows.count && !gains_only_titles;
}

// A file with two or more lines of text needs a row.
MR_COLD inline void RequireRow(const InputFile& file, const Survey& survey) {
  if (survey.rows.count > 0 || survey.others.count < 2) return;
  const bool whole =
      file.head_is_whole_file() && file.head().size() <= survey.headings.named + Survey::kLines;
  // With the separator known, rows may still come later.
  if (!whole && file.options().separator.size != 0) return;
  const char* advice = whole ? " (the file has no row: check its columns, or give --separator)"
                             : " (the first 25 lines have no row: check the columns, or give "
                               "--separator or --header)";
  const Complaint& complaint = survey.others.complaint;
  FailAtLine(file, survey.others.line, complaint.reason, complaint.needs_option ? "" : advice);
}

// Surveys a file with each likely separator, and keeps the best.
class Surveys {
 public:
  MR_COLD const Survey& Choose(const InputFile& file, const Shape& shape, DateOrder order) {
    const std::string_view given = file.options().separator;
    int best = 0;
    held_[best].emplace(file, shape, given.empty() ? "\t" : given, order);
    for (const std::string_view separator : {";", "|", ",", " "}) {
      if (!given.empty() || !(separator == Dialect::kBlanks || HeadHolds(file, separator[0])))
        continue;
      const Survey& next = held_[1 - best].emplace(file, shape, separator, order);
      if (ReadsBetter(file, next, *held_[best])) best = 1 - best;
    }
    RequireRow(file, *held_[best]);
    return *held_[best];
  }

 private:
  std::optional<Survey> held_[2];  // The best so far, and the next.
};

}  // namespace mr::internal
