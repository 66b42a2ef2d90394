// A file's form, and how a line fits it: the general path's rules and messages.
#pragma once

#include <mr/table/row.h>
#include <mr/text.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace mr::internal {

struct Form {
  Dialect dialect;
  Spelling spelling;
  size_t named_columns = 0;  // How many the last heading has.
};

// Why a line is not a row.
struct Complaint {
  std::string reason;
  bool needs_option = false;  // So it must not be skipped.
};

// `text`, cut short between characters if it is long.
MR_COLD inline std::string Excerpt(std::string_view text) {
  constexpr size_t kLongest = 80;
  size_t size = text.size() < kLongest ? text.size() : kLongest;
  while (size > 0 && size < text.size() && (text[size] & 0xC0) == 0x80) --size;
  return Concat({text.substr(0, size), size < text.size() ? "..." : ""});
}

// Whether each lead byte has its continuation bytes, which text in other encodings soon fails.
MR_COLD inline bool LooksLikeUtf8(std::string_view text) {
  int owed = 0;
  for (const char c : text) {
    const int ones = std::countl_one(static_cast<uint8_t>(c));
    if ((owed > 0) != (ones == 1) || ones > 4 || (c & 0xFE) == 0xC0) return false;
    owed = ones > 1 ? ones - 1 : owed - ones;
  }
  return owed == 0;
}

// How many rows the fields make, or 0 if there are too few or too many of them.
MR_COLD inline size_t CountRows(const Fields& fields, const Form& form, const Shape& shape) {
  const size_t used = fields.used();
  if (fields.size() < shape.columns) return 0;
  if (used <= shape.columns || shape.has_rest) return 1;
  if (form.dialect.blanks()) {
    return shape.repeats && used % shape.columns == 0 ? used / shape.columns : 0;
  }
  // A further column that a heading names is ignored, unless it could be the number that was meant.
  for (size_t i = shape.columns; i < used; ++i) {
    if (i >= form.named_columns || IsNumber(fields[i])) return 0;
  }
  return 1;
}

MR_COLD inline Complaint ComplainOfCount(const Fields& fields, const Form& form,
                                         const Shape& shape) {
  const std::string_view separator = form.dialect.separator;
  const std::string_view name = separator == "\t" ? "tabs" : form.dialect.blanks() ? "blanks" : "";
  const std::string_view quote = name.empty() ? "'" : "";
  return {Concat({"expected ", shape.has_rest ? "at least " : "", ToString(shape.columns),
                  shape.columns == 1 ? " field" : " fields", ", but found ",
                  ToString(fields.size() < shape.columns ? fields.size() : fields.used()),
                  " between ", quote, name.empty() ? separator : name, quote})};
}

MR_COLD inline Complaint ComplainOfQuoting(Fields::Quoting quoting) {
  if (quoting == Fields::Quoting::kTextAfterQuote) return {"text follows a closing quote"};
  return {"a quote is not closed on its line; if fields hold line breaks, add --multiline", true};
}

constexpr const char* Wording(Fault fault) {
  switch (fault) {
    case Fault::kNotInteger:
      return "is not an integer";
    case Fault::kOutOfRange:
      return "is out of range or has too many digits";
    case Fault::kNotName:
      return "is a number where a name belongs";
    case Fault::kNotDate:
      return "is not a date such as 1980-12-17";
    case Fault::kNotTime:
      return "is not a time such as 2024-03-01T09:30:00";
    case Fault::kAmbiguousNumber:
      return "reads two ways; add --decimal-mark '.' or --decimal-mark ','";
    case Fault::kAmbiguousDate:
      return "reads two ways; add --param date-format=";
    default:
      return "is not a number";
  }
}

MR_COLD inline Complaint ComplainOfField(const Fields& fields, Misfit misfit) {
  const std::string_view field = fields[misfit.field];
  Complaint complaint = {Concat({"field ", ToString(misfit.field + 1)}), IsAmbiguity(misfit.fault)};
  if (misfit.fault == Fault::kEmpty) {
    Append(complaint.reason, {" is empty"});
  } else if (!LooksLikeUtf8(field)) {
    Append(complaint.reason, {" is not UTF-8; name the file's encoding, as in --encoding gbk"});
    complaint.needs_option = true;
  } else {
    Append(complaint.reason, {", \"", Excerpt(field), "\", ", Wording(misfit.fault)});
  }
  if (misfit.fault == Fault::kAmbiguousDate) {
    Append(complaint.reason, {PatternLike(field, DateOrder::kDayFirst), " or --param date-format=",
                              PatternLike(field, DateOrder::kMonthFirst)});
  }
  return complaint;
}

}  // namespace mr::internal
