#include <gtest/gtest.h>
#include <mr/table.h>
#include <mr/testing.h>

#include <optional>
#include <random>
#include <string>
#include <vector>

namespace millrace {
namespace {

using mr::internal::Fields;
using mr::internal::Form;
using mr::internal::QuickFields;
using mr::internal::QuickForm;

class Dice {
 public:
  size_t Below(size_t limit) { return random_() % limit; }
  bool OneIn(size_t odds) { return Below(odds) == 0; }
  std::string Pick(const std::vector<std::string>& choices) {
    return choices[Below(choices.size())];
  }
  std::string Digits(size_t count) {
    std::string digits;
    while (digits.size() < count) digits += static_cast<char>('0' + Below(10));
    return digits;
  }

 private:
  std::mt19937_64 random_{31};
};

// Something like a field of the given kind: text, integer, decimal, Date or Time.
std::string NearField(Dice& dice, char kind) {
  if (dice.OneIn(12)) return "";
  if (kind == 't')
    return dice.Pick({"x", "a b", "名", "!", "12", std::string(dice.Below(70), 'y')});
  if (kind == 'D' || kind == 'T') {
    const auto pair = [&](size_t limit) {
      return std::to_string(100 + dice.Below(limit)).substr(1);
    };
    std::string date = dice.Digits(4) + "-" + pair(14) + "-" + pair(33);
    if (dice.OneIn(4)) date = dice.Pick({"1999-3-04", "4 Mar 99", "03/04/1999"});
    if (kind == 'D') return date;
    return date + dice.Pick({"T", " "}) + pair(26) + ":" + pair(63) + ":" + pair(63) +
           dice.Pick({"", "Z"});
  }
  std::string number =
      dice.Pick({"", "", "-"}) + dice.Digits(1 + dice.Below(dice.OneIn(2) ? 4 : 21));
  if (dice.OneIn(kind == 'i' ? 5 : 2)) {
    number += dice.Pick({".", ","});
    number += dice.OneIn(3) ? "0" : dice.Digits(dice.Below(dice.OneIn(2) ? 5 : 21));
  }
  return dice.OneIn(8) ? number + dice.Pick({"e+0", "E-0", "e-1", "e"}) + dice.Digits(1) : number;
}

std::string NearRow(Dice& dice, std::string_view kinds, const std::string& separator) {
  std::string line;
  for (const char& kind : kinds) {
    if (&kind != kinds.data()) line += separator;
    const std::string quote = dice.OneIn(8) ? "\"" : "";
    if (dice.OneIn(10)) line += dice.Pick({" ", "\t", "  "});
    line.append(quote).append(NearField(dice, kind)).append(quote);
    if (dice.OneIn(10)) line += dice.Pick({" ", "\t", separator});
  }
  if (dice.OneIn(5)) {
    line.replace(dice.Below(line.size() + 1), dice.Below(2),
                 dice.Pick({"", "\"", " ", "\t", ",", ";", ".", "-", "+", "e", "/", ":", "\xFF"}));
  }
  return line;
}

template <class Row>
std::string Show(const Row& row) {
  std::string text;
  const auto add = [&]<class T>(const T& value) {
    if constexpr (mr::internal::kIsOptional<T>) {
      text += value ? mr::ToString(*value) : "(none)";
    } else if constexpr (std::is_same_v<T, double>) {
      text += mr::ToString(value + 0.0);
    } else {
      text += mr::ToString(value);
    }
    text += '\n';
  };
  const auto visit = [&](const auto&... values) { (add(values), ...); };
  row.Visit(visit);
  return text;
}

template <class... Columns>
void CheckThatPathsAgree(std::string_view kinds) {
  using Row = mr::internal::Row<Columns...>;
  const mr::internal::Shape shape = {Row::kColumns, Row::kNumbers, Row::kHasRest, false,
                                     Row::Check};
  Dice dice;
  int quick_rows = 0;
  for (int round = 0; round < 30000; ++round) {
    const std::string separator = dice.Pick({"\t", ";", "|", ",", " ", "/", "+"});
    const char mark = dice.OneIn(2) ? '.' : ',';
    const Form form = {{separator, !dice.OneIn(5)}, {dice.OneIn(2) ? mark : '\0', dice.OneIn(2)}};
    if (!QuickForm::Suits(form.dialect, mark)) continue;
    const std::string text = NearRow(dice, kinds, separator);
    // Whatever lies round the line must make no difference.
    std::string around;
    while (around.size() < mr::abi::Block::kSlack) around += NearRow(dice, kinds, separator);
    const std::string block = (around + text) += around;
    const std::string_view line(block.data() + around.size(), text.size());

    const QuickForm quick_form(form.dialect, form.spelling, mark);
    QuickFields quick_fields(line, quick_form, dice.OneIn(2));
    std::string room;
    Row quick;
    if (!quick.ReadLast(quick_fields, quick_form, room)) continue;
    ++quick_rows;

    SCOPED_TRACE(::testing::Message() << "[" << text << "] parted by [" << separator << "]");
    Fields fields;
    Row general;
    ASSERT_EQ(fields.Read(line, form.dialect), Fields::Quoting::kSound);
    ASSERT_EQ(CountRows(fields, form, shape), 1);
    ASSERT_EQ(general.Parse(fields, 0, form.spelling, false).fault, mr::internal::Fault::kNone);
    ASSERT_EQ(Show(quick), Show(general));
  }
  EXPECT_GT(quick_rows, 2000);
}

TEST(TableProperty, TheGeneralPathReadsWhateverTheFastPathDoesTheSameWay) {
  using std::optional;
  using std::string_view;
  CheckThatPathsAgree<int64_t>("i");
  CheckThatPathsAgree<string_view, mr::Decimal>("td");
  CheckThatPathsAgree<optional<mr::Decimal>, string_view, mr::Skip>("dtt");
  CheckThatPathsAgree<optional<string_view>, double, optional<int32_t>>("tdi");
  CheckThatPathsAgree<mr::Date, mr::Rest>("Dtt");
  CheckThatPathsAgree<string_view, mr::Time>("tT");
}

struct EchoRows {
  using Input = mr::Table<int64_t, std::string_view, mr::Skip, mr::Decimal>;
  void Map(int64_t id, std::string_view name, mr::Decimal amount, mr::Output& out) {
    out.Write(id, name, amount);
  }
};

// Writes a field as a spreadsheet might.
std::string Save(Dice& dice, const std::string& field, const std::string& separator) {
  if (!field.empty() && field.find_first_of(separator + "\"\n") == field.npos && !dice.OneIn(6)) {
    return dice.OneIn(6) ? " " + field : field;
  }
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + "\"";
}

TEST(TableProperty, RowsReadBackHoweverTheyWereSavedAndCut) {
  Dice dice;
  for (int round = 0; round < 300; ++round) {
    const std::string separator = dice.Pick({"\t", ";", "|", ",", " "});
    const std::string mark = dice.Pick({".", ","});
    const std::string end = dice.Pick({"\n", "\r\n", "\r"});
    const bool multiline = dice.OneIn(4);
    std::string file;
    const auto add = [&](const std::vector<std::string>& fields) {
      for (const std::string& field : fields) file += Save(dice, field, separator) + separator;
      if (!dice.OneIn(4)) file.pop_back();
      file += dice.OneIn(9) ? end + end : end;
    };
    if (dice.OneIn(2)) add({"Ledger; spring, final"});
    if (dice.OneIn(2)) add({"id", "name", "memo", "amount"});
    std::string expected;
    for (size_t rows = 1 + dice.Below(60); rows > 0; --rows) {
      const std::string id = dice.Pick({"1", "-2"}) + dice.Digits(dice.Below(18));
      const std::string name =
          dice.Pick({"x", "Roe, Eva", "a;b|c", "5\" 名", multiline ? "two\nlines" : "one line"});
      const std::string whole = dice.Pick({"0", "-4", "1234", "987654321"});
      const std::string fraction = dice.Pick({"5", "25", "0625", "333333333333"});
      add({id + dice.Pick({"", mark == "." ? ".0" : ",0"}), name, dice.Pick({"", "n/a"}),
           (whole + mark) += fraction});
      expected.append(id).append("\t").append(name).append("\t");
      expected.append(whole).append(".").append(fraction).append("\n");
    }
    mr::TestRun run = mr::Test<EchoRows>().Input(file).RecordsPerMap(1 + dice.Below(30));
    if (multiline) run.Multiline();
    const mr::TestResult result = run.Run();
    ASSERT_EQ(result.output, expected) << result.error << "\n" << file;
  }
}

}  // namespace
}  // namespace millrace
