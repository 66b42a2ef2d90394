// The rules of docs/input.md for tables, mostly seen through `average`.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

#include "tests/unit/jobs/bundled.h"

namespace millrace {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::StartsWith;

constexpr char kTwoMeans[] = "eva\t7.5\nian\t9\n";

mr::TestRun Scores(const std::string& text) { return Bundled("average").Input(text); }
mr::TestRun Numbers(const std::string& text) { return Bundled("sort-numbers").Input(text); }

// The error, which no allowance for bad records may lift.
std::string Refusal(mr::TestRun run) { return run.SkipBadRecords(1000).Run().error; }

std::string Repeated(const std::string& line, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line;
  return text;
}

TEST(Table, ReadsOneTableInManyForms) {
  for (const char* text : {
           "eva 7.5\nian 9",
           "  eva \t 7.5 \nian\t9\n",
           "eva\t7,5\r\nian\t9\r\n",
           "eva;7,50\n;\n\n  \nian;9,0;;\n",
           "eva | 7.5\nian | +9\n",
           "eva, 7.5\nian, 9.\n",
           "eva,\"7,5\"\n\"ian\" , \" 9 \",\n\"\",\"\"\n",
           "\"eva\" \"75e-1\"\n\"ian\" 0.9E+01\n",
           "\xEF\xBB\xBFsep=;\nname;score\neva;7.5\nian;9\n",
           "Marks for term 2,\n,\nname,score\neva,7.5\nian,9\n",
           "Marks 2031\n\nname,score\neva,7.5\nian,9\n",
           "Marks - spring\nname score\n---- -----\neva 7.5\nian 9\n",
           "Marks 2031\neva, 7.5\nian, 9\n",
           "Marks 2031\t\neva\t7.5\nian\t9\n",
           "# made: 2031-01-01\n# by: hand\neva,7.5\nian,9\n",
           "name,score,remark\neva,7.5,good\nian,9,\n",
       }) {
    EXPECT_EQ(Scores(text).Output(), kTwoMeans) << text;
    EXPECT_EQ(Scores(text).RecordsPerMap(1).Output(), kTwoMeans) << text;
  }
}

TEST(Table, PicksTheSeparatorThatGivesMostRows) {
  EXPECT_EQ(Scores("Roe, Eva;7\nFox 2;9\n").Output(), "Fox 2\t9\nRoe, Eva\t7\n");
  EXPECT_EQ(Scores("Hall 4,7\nAnnex,9\n").Output(), "Annex\t9\nHall 4\t7\n");
  EXPECT_EQ(Scores("eva 7,5\nian 9\n").Output(), kTwoMeans);
  EXPECT_EQ(Scores("eva::7.5\nian :: 9\n").Separator("::").Output(), kTwoMeans);
}

TEST(Table, AsksForTheSeparatorOfRowsThatReadTwoWays) {
  for (const char* text : {"eva 7,5\nian 9,0\n", "eva 1,250\n", "eva 1,250.5\n"}) {
    EXPECT_THAT(Refusal(Scores(text)), AllOf(StartsWith("input:1: "), HasSubstr("--separator")));
  }
  EXPECT_THAT(Refusal(Scores("eva 1,250\n").DecimalMark(".")), HasSubstr("--separator"));
  EXPECT_EQ(Scores("eva 7,5\n").Separator(" ").Output(), "eva\t7.5\n");
  EXPECT_EQ(Scores("eva 7,5\n").Separator(",").Output(), "eva 7\t5\n");
  EXPECT_EQ(Scores("eva 7,5\n").DecimalMark(",").Output(), "eva\t7.5\n");
}

TEST(Table, AsksForTheMarkOfNumbersThatReadTwoWays) {
  for (const char* text :
       {"x\t2,500\n", "x;2.500\n", "x;0.5\nx;-2.500\n", "x,\"2,500\"\n", "x\t0,5\nx\t2.500\n"}) {
    EXPECT_THAT(Refusal(Scores(text)), HasSubstr("--decimal-mark")) << text;
  }
  EXPECT_THAT(Refusal(Scores(Repeated("x;1,5\n", 99) + "x;2,500\n")), StartsWith("input:100: "));
  EXPECT_THAT(Refusal(Numbers("2,500\n")), HasSubstr("--decimal-mark"));
  EXPECT_THAT(Refusal(Numbers("2.000\n")), HasSubstr("--decimal-mark"));

  EXPECT_EQ(Scores("x;2.500\ny;2,500\n").DecimalMark(",").Output(), "x\t2500\ny\t2.5\n");
  EXPECT_EQ(Scores("x;2.500\ny;2,500\n").DecimalMark(".").Output(), "x\t2.5\ny\t2500\n");
  EXPECT_EQ(Scores("x,2.500\n").Output(), "x\t2.5\n");
}

TEST(Table, ReadsNumbersThatReadOneWay) {
  EXPECT_EQ(Scores("a;0,250\nb;1250.500\nc;1.250,5\nd;1,250.5\ne;1.250.000\nf;1\u00a0250,5\n"
                   "g;\u22124\nh;.5\ni;1'250\n")
                .Output(),
            "a\t0.25\nb\t1250.5\nc\t1250.5\nd\t1250.5\ne\t1250000\nf\t1250.5\ng\t-4\nh\t0.5\n"
            "i\t1250\n");
  EXPECT_EQ(Numbers("3.00\n2,0\n1E+03\n").Output(), "1\t2\n2\t3\n3\t1000\n");
}

TEST(Table, RejectsDamagedNumbers) {
  for (const char* score : {"", "7,", "1.2.3", "12,34,567", "1e", "e5", ".", "--1", "1 000", "NaN",
                            "inf", "7%", "1e999", "７", "1,23.5"}) {
    EXPECT_THAT(Scores(std::string("eva;1\nian;") + score).Run().error,
                StartsWith("input:2: field 2"))
        << score;
  }
}

TEST(Table, NeverTakesADamagedRowForAHeading) {
  for (const char* row : {"ann,7x", "ann,n/a", "ann,NULL", "ann,NaN", "ann,#DIV/0!", "ann,$7",
                          "ann,-", "ann,７", "ann,7,5", ",7", "7"}) {
    EXPECT_THAT(Scores(row + std::string("\neva,7.5\nian,9\n")).Run().error,
                StartsWith("input:1: "))
        << row;
  }
  EXPECT_THAT(Scores("name;score\nann;ill\neva;1\n").Run().error,
              AllOf(StartsWith("input:2: "), HasSubstr("--header 2")));
  EXPECT_THAT(Scores("eva,1\nname,score\n").Run().error, StartsWith("input:2: "));
  EXPECT_THAT(Scores("name,term,score\neva,1,7\nian,1,9\n").Run().error, StartsWith("input:2: "));
}

TEST(Table, SkipsUpToFiveHeadingsAndSaysSoOnce) {
  EXPECT_THAT(Scores("Marks\n\nname score\neva 1\n").RecordsPerMap(1).Run().notes,
              ElementsAre("input: skipped as headings: \"Marks\", \"name score\""));
  EXPECT_EQ(Numbers(Repeated("title\n\n", 5) + "4\n").Output(), "1\t4\n");
  EXPECT_THAT(Numbers(Repeated("title\n", 6) + "4\n").Run().error, StartsWith("input:6: "));
}

TEST(Table, TakesTheCountOfHeadingsFromHeader) {
  const char* text = "2031 marks\n\nname,score\neva,7.5\nian,9\n";
  EXPECT_EQ(Scores(text).Header(3).Output(), kTwoMeans);
  EXPECT_EQ(Scores(text).Header(2).Output(), kTwoMeans);
  EXPECT_THAT(Scores(text).Header(1).Run().error, StartsWith("input:3: "));
  EXPECT_THAT(Scores("name,score\neva,1\n").Header(0).Run().error, StartsWith("input:1: "));
  EXPECT_EQ(Scores(Repeated("x 1\n", 40) + "eva;7.5\nian;9\n").Header(40).Output(), kTwoMeans);
}

TEST(Table, FailsAFileOfTextWithNoRow) {
  EXPECT_THAT(Refusal(Scores("eva ill\nian away\n")), HasSubstr("no row"));
  EXPECT_THAT(Refusal(Scores(Repeated("eva:7\n", 30))), HasSubstr("--separator"));
  EXPECT_EQ(Scores(Repeated("7\n", 30) + "eva:7\n").Separator(":").SkipBadRecords(30).Output(),
            "eva\t7\n");
  EXPECT_THAT(Scores("name,score\n\n").Output(), IsEmpty());
  EXPECT_THAT(Scores(Repeated("\n", 40)).Output(), IsEmpty());
}

TEST(Table, ReadsQuotes) {
  EXPECT_EQ(Scores("\"Roe, \"\"Evie\"\"\",7\n6\" nail,9\n").Output(),
            "6\" nail\t9\nRoe, \"Evie\"\t7\n");
  EXPECT_THAT(Scores("eva,1\n\"ian\"x,2\n").Run().error, HasSubstr("closing quote"));
}

TEST(Table, ReadsQuotedLineBreaksOnlyUnderMultiline) {
  const char* text = "\"full\nname\",score\neva,1\n\"ian\nbob,5\n\n\"\"x\",2\nzoe,3\n";
  EXPECT_THAT(Refusal(Scores(text)), AllOf(StartsWith("input:1: "), HasSubstr("--multiline")));
  EXPECT_EQ(Scores(text).Multiline().Output(), "eva\t1\nian\nbob,5\n\n\"x\t2\nzoe\t3\n");
  EXPECT_THAT(Refusal(Scores("eva,1\n\"ian,2\nzoe,3\n").Multiline()), HasSubstr("never closed"));
}

TEST(Table, AsksForTheEncodingOfAFieldThatIsNotUtf8) {
  EXPECT_THAT(Refusal(Scores("eva,1\nian,\xB0\xCB\n")), HasSubstr("--encoding"));
  EXPECT_EQ(Scores("\xD0\xD5,\xB7\xD6\nZo\xEB,1\n").Output(), "Zo\xEB\t1\n");
}

TEST(Table, ReadsAnotherJobsOutputAsItWasWritten) {
  EXPECT_EQ(Bundled("average").JobOutput("\"a\t1\n\"b\"\t2\n").Output(), "\"a\t1\n\"b\"\t2\n");
  EXPECT_EQ(Bundled("average").JobOutput("a 1 b\t2\n").Output(), "a 1 b\t2\n");
  EXPECT_THAT(Bundled("average").JobOutput("a\tb\nc\t1\n").Run().error, HasSubstr(":1: "));
}

}  // namespace
}  // namespace millrace
