// The types that a table's columns may have, and rows of them.
#pragma once

#include <mr/date.h>
#include <mr/decimal.h>
#include <mr/table/dates.h>
#include <mr/table/fields.h>
#include <mr/table/numbers.h>
#include <mr/table/quick.h>
#include <mr/table/quick_values.h>

#include <array>
#include <charconv>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>

namespace mr {

// A column that must be there, but is neither parsed nor passed to Map.
struct Skip {};

// As the last column: any number of further fields. Map is given them joined by tabs.
struct Rest : std::string_view {};

namespace internal {

// A column's type without any std::optional.
template <class T>
T FindFilled(const T&);
template <class T>
T FindFilled(const std::optional<T>&);
template <class T>
using Filled = decltype(FindFilled(std::declval<T>()));

template <class T>
inline constexpr bool kIsOptional = !std::same_as<T, Filled<T>>;

template <class T>
concept IntegerColumn = std::integral<T> && sizeof(T) > 1 && !std::same_as<T, uint64_t>;
template <class T>
concept NumberColumn = IntegerColumn<T> || std::same_as<T, double> || std::same_as<T, Decimal>;
template <class T>
concept DateColumn = std::same_as<T, Date> || std::same_as<T, Time>;
template <class T>
concept FilledColumn = NumberColumn<T> || DateColumn<T> || std::same_as<T, std::string_view>;
template <class T>
concept Column = FilledColumn<Filled<T>> || std::same_as<T, Skip> || std::same_as<T, Rest>;

// The general path's reading of one field.
template <class T>
Fault ParseField(std::string_view text, const Spelling& spelling, T& value) {
  if constexpr (!std::same_as<Filled<T>, std::string_view>) {
    TakeSpaces(text);  // Only quotes can have kept them.
    while (text.ends_with(' ')) text.remove_suffix(1);
  }
  if constexpr (std::same_as<T, Skip>) {
    return Fault::kNone;
  } else if constexpr (kIsOptional<T>) {
    return text.empty() ? Fault::kNone : ParseField(text, spelling, value.emplace());
  } else if (text.empty()) {
    return Fault::kEmpty;
  } else if constexpr (std::same_as<T, std::string_view>) {
    value = text;
    return Fault::kNone;
  } else if constexpr (std::same_as<T, Date>) {
    return ParseDate(text, spelling.date_order, value);
  } else if constexpr (std::same_as<T, Time>) {
    return ParseTime(text, spelling.date_order, value);
  } else if constexpr (std::same_as<T, Decimal>) {
    return ParseNumber(text, spelling, value);
  } else if constexpr (std::same_as<T, double>) {
    Decimal exact;
    const Fault fault = ParseNumber(text, spelling, exact);
    value = exact.ToDouble();
    return fault;
  } else {
    int64_t wide = 0;
    const Fault fault = ParseNumber(text, spelling, wide);
    value = static_cast<T>(wide);
    return std::in_range<T>(wide) ? fault : Fault::kOutOfRange;
  }
}

// The fast path's.
template <class T>
MR_INLINE bool ReadField(const char* text, size_t size, const QuickForm& form, T& value) {
  if constexpr (std::same_as<T, Skip>) {
    return true;
  } else if constexpr (kIsOptional<T>) {
    return size == 0 || ReadField(text, size, form, value.emplace());
  } else if constexpr (std::same_as<T, std::string_view>) {
    value = {text, size};
    return size != 0;
  } else if constexpr (std::same_as<T, Date>) {
    return (size == kIsoDateSize && ReadIsoDate(text, value)) ||
           ParseDate({text, size}, form.date_order, value) == Fault::kNone;
  } else if constexpr (std::same_as<T, Time>) {
    return ReadIsoTime(text, size, value) ||
           ParseTime({text, size}, form.date_order, value) == Fault::kNone;
  } else if constexpr (std::same_as<T, Decimal>) {
    return ReadQuickly(text, size, form, value);
  } else if constexpr (std::same_as<T, double>) {
    Decimal exact;
    return ReadQuickly(text, size, form, exact) &&
           std::from_chars(text, text + size, value).ptr == text + size;
  } else {
    int64_t wide = 0;
    const bool read = ReadQuickly(text, size, form, wide);
    value = static_cast<T>(wide);
    return read && std::in_range<T>(wide);
  }
}

// The first field of a row that does not fit its column.
struct Misfit {
  Fault fault = Fault::kNone;
  size_t field = 0;
};

// What the general path, which is not a template, knows of a table's columns.
struct Shape {
  size_t columns;    // Without any Rest.
  uint64_t numbers;  // A bit for each of the first 64 that holds numbers.
  bool has_rest;
  bool repeats;  // A line parted by blanks may hold several rows.
  // Tries the row that starts at fields[first].
  Misfit (*check)(Fields& fields, size_t first, const Spelling& spelling, bool among_several);
};

template <class... Columns>
class Row {
 public:
  static constexpr bool kHasRest = (std::same_as<Columns, Rest> || ...);
  static constexpr bool kHasDates = (DateColumn<Filled<Columns>> || ...);
  static constexpr size_t kColumns = sizeof...(Columns) - (kHasRest ? 1 : 0);
  static constexpr uint64_t kNumbers = [] {
    uint64_t numbers = 0, bit = 1;
    ((numbers |= NumberColumn<Filled<Columns>> ? bit : 0, bit <<= 1), ...);
    return numbers;
  }();

  // Calls visit with each value that is not skipped.
  MR_INLINE void Visit(auto& visit) const { Visit(visit, std::make_index_sequence<kUsedCount>()); }

  MR_COLD Misfit Parse(Fields& fields, size_t first, const Spelling& spelling, bool among_several) {
    Misfit misfit = {Fault::kNone, first};
    const auto parse = [&]<class T>(T& value) {
      if constexpr (std::same_as<T, Rest>) {
        value = {fields.JoinFrom(misfit.field)};
      } else if (std::same_as<T, std::string_view> && among_several &&
                 IsNumber(fields[misfit.field])) {
        misfit.fault = Fault::kNotName;
      } else {
        misfit.fault = ParseField(fields[misfit.field], spelling, value);
      }
      if (misfit.fault == Fault::kNone) ++misfit.field;
      return misfit.fault == Fault::kNone;
    };
    std::apply([&](Columns&... values) { (void)(parse(values) && ...); }, values_);
    return misfit;
  }

  MR_COLD static Misfit Check(Fields& fields, size_t first, const Spelling& spelling,
                              bool among_several) {
    return Row().Parse(fields, first, spelling, among_several);
  }

  // The fast path. `room` holds the text of any Rest.
  MR_INLINE bool Read(QuickFields& fields, const QuickForm& form, std::string& room) {
    return ReadColumns<false>(fields, form, room, std::index_sequence_for<Columns...>());
  }
  // The same for a row that must end its line.
  MR_INLINE bool ReadLast(QuickFields& fields, const QuickForm& form, std::string& room) {
    return ReadColumns<true>(fields, form, room, std::index_sequence_for<Columns...>()) &&
           fields.Finish();
  }

  // False only if no text column can be a number, whose first byte is ASCII or that of U+2212.
  bool MayHaveNumericName() const {
    const auto may_be = []<class T>(const T& value) {
      if constexpr (std::same_as<T, std::string_view>) {
        return static_cast<uint8_t>(value[0]) <= '9' || value[0] == "\u2212"[0];
      }
      return false;
    };
    return std::apply([&](const Columns&... values) { return (may_be(values) || ...); }, values_);
  }

 private:
  static constexpr size_t kUsedCount = ((std::same_as<Columns, Skip> ? 0 : 1) + ...);
  static constexpr auto kUsed = [] {
    std::array<size_t, sizeof...(Columns)> used = {};
    size_t count = 0, index = 0;
    ((used[count] = index++, count += std::same_as<Columns, Skip> ? 0 : 1), ...);
    return used;
  }();

  template <size_t... kIndex>
  MR_INLINE void Visit(auto& visit, std::index_sequence<kIndex...>) const {
    visit(std::get<kUsed[kIndex]>(values_)...);
  }

  template <bool kEndsLine, size_t... kIndex>
  MR_INLINE bool ReadColumns(QuickFields& fields, const QuickForm& form, std::string& room,
                             std::index_sequence<kIndex...>) {
    constexpr size_t kLast = kEndsLine ? sizeof...(Columns) - 1 : SIZE_MAX;
    // Without a column that must be filled, it could not tell a row from an empty one.
    return (FilledColumn<Columns> || ...) &&
           (ReadColumn<(kIndex == kLast)>(fields, form, room, std::get<kIndex>(values_)) && ...);
  }

  template <bool kIsLast, class T>
  MR_INLINE static bool ReadColumn(QuickFields& fields, const QuickForm& form, std::string& room,
                                   T& value) {
    std::string_view field;
    if constexpr (std::same_as<T, Rest>) {
      static_assert(kIsLast, "mr::Rest must be the last column");
      if (room.size() < fields.left() + 64) room.resize(2 * (fields.left() + 64));
      char* end = room.data();
      while (fields.HasNext()) {
        if (!fields.Next(field)) return false;
        end = Store(CopyLoosely(end, field.data(), field.size()), '\t');
      }
      value = {{room.data(), static_cast<size_t>(end - room.data() - (end != room.data()))}};
      return true;
    } else {
      // A number that ends the line needs no search for its end.
      if constexpr (kIsLast && NumberColumn<T>) {
        if (fields.HasNext() && ReadField(fields.at(), fields.left(), form, value)) [[likely]] {
          fields.SkipAll();
          return true;
        }
      }
      return fields.Next(field) && ReadField(field.data(), field.size(), form, value);
    }
  }

  std::tuple<Columns...> values_;
};

}  // namespace internal
}  // namespace mr
