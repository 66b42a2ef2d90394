#include "tests/unit/jobs/bundled.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <mr/testing/patterns.h>

namespace millrace {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// The output, which must be the same with a map for every record.
std::string OutputHoweverCut(mr::TestRun run) {
  std::string whole = run.Output();
  EXPECT_EQ(run.RecordsPerMap(1).Output(), whole);
  return whole;
}

constexpr char kSites[] = "1,Mill,Leeds\n2,Forge,York\n3,Dock,Hull\n4,Mill,Bath\n";
constexpr char kStaff[] =
    "11,Ode,smith,15,3-Mar-1999,900.50,,2\n"
    "12,Pia,miller,,1998-07-04,1200,0.25,1\n"
    "13,Abe,smith,15,1999/3/3,800,100.5,2\n"
    "14,Quin,miller,12,04-7月-01,700,,1\n"
    "15,Rex,smith,,2001年1月1日,1500,,2\n"
    "16,Sol,miller,,1 jan 50,10,,4\n";

TEST(SortNumbers, RanksRunOnAcrossReducers) {
  const char* input = "7\n-9223372036854775808\n7\n+3\n0012\n7.0\n9223372036854775807\n";
  for (const uint32_t reducers : {1, 3, 9}) {
    EXPECT_EQ(OutputHoweverCut(Bundled("sort-numbers").Input(input).Reducers(reducers)),
              "1\t-9223372036854775808\n2\t3\n3\t7\n4\t7\n5\t7\n6\t12\n7\t9223372036854775807\n");
  }
}

TEST(SortNumbers, RejectsWhatIsNotA64BitInteger) {
  for (const char* row : {"9223372036854775808", "-9223372036854775809", "1e19", "2.5", "1 2", "-",
                          "18446744073709551617", "0x10"}) {
    EXPECT_THAT(Bundled("sort-numbers").Input(std::string("1\n") + row).Run().error,
                StartsWith("input:2: "))
        << row;
  }
}

TEST(Average, IsNeitherAnIntegerDivisionNorAMeanOfMeans) {
  EXPECT_EQ(OutputHoweverCut(Bundled("average").Input("x 1\nx 2\ny 1\n").Input("x 4\ny 2\n")),
            "x\t2.3333333333333335\ny\t1.5\n");
}

TEST(Average, SumsExactly) {
  EXPECT_EQ(OutputHoweverCut(Bundled("average").Input("x 1e20\nx 0.3\nx -1e20\ny 100000\nz -0\n")),
            "x\t0.1\ny\t100000\nz\t0\n");
}

TEST(Average, FailsWhenASumCannotBeExact) {
  EXPECT_THAT(Bundled("average").Input("x 1e30\nx 1e-30\n").Run().error, HasSubstr("38 digits"));
}

TEST(Average, ReadsSeveralPairsOnALine) {
  EXPECT_EQ(Bundled("average").Input("x 1 y 2\t x 2\n\"x y\" 3 2b 4\n7 5\n").Output(),
            "2b\t4\n7\t5\nx\t1.5\nx y\t3\ny\t2\n");
}

TEST(Average, TakesNothingFromABadLineOfPairs) {
  const mr::TestResult result =
      Bundled("average").Input("x 1\nx 9 y\nx 9 8 7\nx 9 y z\n\"\" 4\n").SkipBadRecords(4).Run();
  EXPECT_EQ(result.output, "x\t1\n");
  EXPECT_THAT(result.bad_records,
              ElementsAre(HasSubstr("found 3"), HasSubstr("where a name belongs"),
                          HasSubstr("field 4"), HasSubstr("field 1 is empty")));
}

TEST(EarliestHire, KeepsTiesInInputOrderAndDepartmentsApart) {
  EXPECT_EQ(OutputHoweverCut(Bundled("earliest-hire").Input(kStaff).File("departments", kSites)),
            "Forge\tOde\t1999-03-03\nForge\tAbe\t1999-03-03\n"
            "Mill\tPia\t1998-07-04\nMill\tSol\t1950-01-01\n");
}

TEST(EarliestHire, RejectsAnUnknownDepartment) {
  EXPECT_THAT(
      Bundled("earliest-hire").Input(kStaff).File("departments", "2,Forge,York").Run().error,
      AllOf(StartsWith("input:2: 1 "), HasSubstr("departments")));
}

TEST(EarliestHire, ReadsTheSideFileAsATable) {
  mr::TestRun run = Bundled("earliest-hire").Input("1,Ode,,,1999-03-03,1,,2").SkipBadRecords(9);
  EXPECT_EQ(run.File("departments", "No;Name;City\n2;\"The \"\"Forge\"\"\";\n3;\"x\";\n").Output(),
            "The \"Forge\"\tOde\t1999-03-03\n");
  EXPECT_THAT(run.File("departments", "2,Forge,York\n2,Dock,Hull\n").Run().error,
              StartsWith("departments:2: an earlier row"));
  EXPECT_THAT(run.File("departments", "2,Forge,York\nx,Dock,Hull\n").Run().error,
              StartsWith("departments:2: field 1"));
}

TEST(EarliestHire, AsksForTheOrderOfAnAmbiguousDate) {
  mr::TestRun run = Bundled("earliest-hire").Input("1,Ode,,,04.07.98,1,,2");
  run.File("departments", kSites).SkipBadRecords(9);
  EXPECT_THAT(run.Run().error, AllOf(HasSubstr("--param date-format=DD.MM.YY "),
                                     HasSubstr("--param date-format=MM.DD.YY")));
  EXPECT_EQ(run.Param("date-format", "DD.MM.YY").Output(), "Forge\tOde\t1998-07-04\n");
  EXPECT_EQ(run.Param("date-format", "%m.%d.%y").Output(), "Forge\tOde\t1998-04-07\n");
  EXPECT_THAT(run.Param("date-format", "french").Run().error, HasSubstr("date-format=french"));
}

TEST(IncomeRank, KeepsEveryoneOnEqualIncomes) {
  for (const uint32_t reducers : {1, 4}) {
    mr::TestRun run = Bundled("income-rank").Input(kStaff).Reducers(reducers);
    EXPECT_EQ(OutputHoweverCut(run),
              "Rex\t1500\nPia\t1200.25\nOde\t900.5\nAbe\t900.5\nQuin\t700\nSol\t10\n");
    EXPECT_EQ(OutputHoweverCut(run.Param("top", "3")), "Rex\t1500\nPia\t1200.25\nOde\t900.5\n");
  }
}

TEST(IncomeRank, ParsesOnlyTheColumnsItUses) {
  EXPECT_EQ(Bundled("income-rank").Input("E1,Ode,,?,04/07/98,5,-7.5,B").Output(), "Ode\t-2.5\n");
}

TEST(PhoneCarrier, TakesEachPrefixsFirstRow) {
  const char* rows =
      "186 1860001 北京 北京 联通 100000 010 110000\n"
      "138 1380002 河北 保定 移动 071000 0312 130600\n"
      "186 1860003 上海 上海 电信 200000 021 310000\n";
  EXPECT_EQ(OutputHoweverCut(Bundled("phone-carrier").Input(rows)), "138\t移动\n186\t联通\n");
}

TEST(InvertedIndex, ListsEachBaseNameOnce) {
  mr::TestRun run = Bundled("inverted-index");
  run.Input("red fox\nred", "docs/z").Input("fox reds", "docs/a").Input("red", "more/z");
  EXPECT_EQ(OutputHoweverCut(run), "fox\ta,z\nred\tz\nreds\ta\n");
  for (const auto& [name, part] : run.Reducers(5).Run().files) {
    EXPECT_EQ(part.find("fox\t"), part.find("fox\ta,z\n")) << name;
  }
}

TEST(Join, PairsEveryLeftRowWithEveryRightRow) {
  mr::TestRun run = Bundled("join");
  run.TaggedInput("right", "k;r2\nk;r1\nonly;r\n");
  run.TaggedInput("left", "k,Ann Marie Lee,1\nk,\"Roe, B\",\nalone,x,y\n");
  EXPECT_EQ(OutputHoweverCut(run),
            "k\tAnn Marie Lee\t1\tr1\nk\tRoe, B\t\tr1\nk\tAnn Marie Lee\t1\tr2\nk\tRoe, B\t\tr2\n");
}

TEST(Sessionize, SortsTimesAndCutsAtLongPauses) {
  mr::TestRun run = Bundled("sessionize")
                        .Input(
                            "user,time,page\n"
                            "u,2024-03-01 11:00:01,/c\n"
                            "v,1709287200,/a\n"
                            "u,2024-03-01T11:30:00+01:00,/b\n"
                            "u,2024-03-01T10:00:00Z,/a\n");
  EXPECT_EQ(OutputHoweverCut(run),
            "u\t2024-03-01T10:00:00Z\t2024-03-01T10:30:00Z\t2\n"
            "u\t2024-03-01T11:00:01Z\t2024-03-01T11:00:01Z\t1\n"
            "v\t2024-03-01T10:00:00Z\t2024-03-01T10:00:00Z\t1\n");
  EXPECT_THAT(run.Param("gap", "1801").Output(), HasSubstr("11:00:01Z\t3\n"));
}

TEST(Grep, NeedsAValidPattern) {
  mr::TestRun run = Bundled("grep").Input("a1\nb\nc22\n");
  EXPECT_THAT(run.Run().error, HasSubstr("pattern"));
  EXPECT_THAT(run.Param("pattern", "(").Run().error, HasSubstr("not valid"));
  EXPECT_EQ(OutputHoweverCut(run.Param("pattern", "\\d")), "a1\nc22\n");
}

TEST(Testing, RefusesWhatTheJobDoesNotDeclareOrIsNotGiven) {
  EXPECT_THAT(Bundled("average").Param("top", "1").Run().error, HasSubstr("no parameter top"));
  EXPECT_THAT(Bundled("earliest-hire").Run().error, HasSubstr("departments is missing"));
  EXPECT_THAT(Bundled("join").Input("k,1").Run().error, HasSubstr("input tags"));
  EXPECT_THAT(Bundled("terasort").Input("short").Run().error, HasSubstr("within a record"));
  EXPECT_EQ(Bundled("average").Output(), "");
}

}  // namespace
}  // namespace millrace
