// Files as people, spreadsheets and other programs save them.

#include <fmt/format.h>

#include "support/files.hpp"

namespace skerry::test {
namespace {

using SavedFiles = FileTest;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

std::string upper_case(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(c));
  return text;
}

TEST_F(SavedFiles, EveryFormatSurvivesEveryEditor) {
  for (const auto& [name, clean] : std::vector<std::pair<std::string, std::string>>{
           {"a.mtx", "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 0.5\n3 1 2\n"},
           {"a.gr", "c note\np sp 3 2\na 1 2 5\na 3 1 2\n"},
           {"a.graph", "3 1 1\n3 4\n\n1 4\n"},
           {"a.txt", "% sym\n1 2 0.5\n30 1 2\n"},
           {"a.adj", "1 2 3\n4\n2 1\n"}}) {
    const Lines expected = listed(read(name, clean));
    const std::u16string wide(clean.begin(), clean.end());
    for (const std::string& saved :
         {"\xEF\xBB\xBF" + clean, utf16(u"\uFEFF" + wide, false), utf16(u"\uFEFF" + wide, true),
          utf16(wide, false), replaced(clean, "\n", "\r\n"), replaced(clean, "\n", "\r"),
          clean.substr(0, clean.size() - 1), clean + "\n  \n\n", replaced(clean, " ", " \t "),
          replaced(clean, " ", "\t"), replaced(clean, "\n", "  \n "), upper_case(clean)}) {
      EXPECT_EQ(listed(read(name, saved)), expected) << saved;
    }
  }
  EXPECT_EQ(warnings(), Lines{});
}

TEST_F(SavedFiles, TablesInAnyDialect) {
  for (const char* saved : {
           "1,2,0.5\n30,1,2\n",
           "1;2;0,5\n30;1;2\n",
           "1 2 0,5\n30 1 2\n",
           "1, 2, .5\n\n30, 1, 2.\n",
           "\"1\",\"2\",\"0,5\"\n\"30\",\"1\",\"2\"\n",
           "1.0,2.0,5.0D-01\n3.000000e+01,1,+2\n",
           "1 2 0.5 # first\n# between\n30 1 2\n",
           "source\ttarget\tweight\n1\t2\t0.5\n30\t1\t2\n",
           "WEIGHT ;Year; To;From\n0,5;1999;2;1\n;;;\n2;;1;30\n",
           "sep=,\nfrom,to,Distance (km),\n1,2,0.5,\n30,1,2,\n",
           ",src,dst,value\n0,1,2,0.5\n,src,dst,value\n1,30,1,2\n",
       }) {
    EXPECT_EQ(listed(read("a.csv", saved)), (Lines{"1>2=0.5", "30>1=2"})) << saved;
    EXPECT_EQ(warnings(), Lines{}) << saved;
  }
}

TEST_F(SavedFiles, NamesInAnyScriptFromExcel) {
  const std::u16string sheet = u"\uFEFFFrom\tTo\r\nОстров Б\t灯台𝄞\r\n";
  EXPECT_EQ(listed(read("a.txt", utf16(sheet, false))), Lines{"Остров Б>灯台𝄞"});
  EXPECT_EQ(vertices(read("a.csv", "from,to\nFar Stack,Far\u00A0Stack\n")), Lines{"Far Stack"});
  EXPECT_EQ(listed(read("a.txt", std::string("\xFF\xFE\0\0"
                                             "1\0\0\0 \0\0\0"
                                             "2\0\0\0",
                                             16))),
            Lines{"1>2"});
  EXPECT_EQ(listed(read("a.csv", "from,to\n\xCEle,\xD8y\n")), Lines{"\xCEle>\xD8y"});
  expect_refused("a.txt", utf16(sheet, false) + "x", "cut off");
  expect_refused("a.txt", utf16(sheet + u'\xDC00' + u"\n", false), "no whole UTF-16");
}

TEST_F(SavedFiles, TitlesAreSkipped) {
  for (const char* saved :
       {"Ferries from port to port\n1 2\n2 3\n",
        "Ferries,,\nExported,2024-01-01\n\nfrom,to\n1,2\n2,3\n",
        "https://example.org/data\n# note\n1\t2\n2\t3\n",
        "Ferries\n%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n2 3\n",
        "Ferries\np edge 3 2\ne 1 2\ne 2 3\n", "member,friend\n1,2\n2,3\n"}) {
    EXPECT_EQ(listed(read("a", saved)), (Lines{"1>2", "2>3"})) << saved;
  }
  EXPECT_EQ(listed(read("a", "Ferries\n2 1\n2\n1\n", {.format = "metis"})), Lines{"2>1"});
  EXPECT_EQ(warnings(), Lines{});
}

TEST_F(SavedFiles, AnOptionSettlesWhatIsAmbiguous) {
  const std::string people = "member,friend\nAda,Bo\n";
  expect_refused("a.csv", people, "--columns 'member,friend'");
  EXPECT_EQ(listed(read("a.csv", people, {.columns = "1,2"})), (Lines{"member>friend", "Ada>Bo"}));
  EXPECT_EQ(listed(read("a.csv", people, {.columns = "Friend,member"})), Lines{"Bo>Ada"});
  expect_refused("a.csv", people, "no header with the words", {.columns = "a,b"});

  const std::string bare_matrix = "3 3 1\n1 2 0.5\n";
  expect_refused("a.txt", bare_matrix, "--format mtx");
  EXPECT_EQ(listed(read("a.txt", bare_matrix, {.format = "edges"})), (Lines{"3>3=1", "1>2=0.5"}));
  EXPECT_EQ(listed(read("a.txt", bare_matrix, {.format = "mtx"})), Lines{"1>2=0.5"});

  expect_refused("a.txt", "1 2 x\n2 3 y\n3 4 5\n", "--columns");
  EXPECT_EQ(listed(read("a.txt", "1 2 x\n")), Lines{"1>2"});
  EXPECT_EQ(listed(read("a.txt", "1 2 x 7\n", {.columns = "2,1,4"})), Lines{"2>1=7"});

  const std::string grouped = "1,2,\"1,234\"\n";
  expect_refused("a.csv", grouped, "line 1: found '1,234', in which ',' may group thousands");
  EXPECT_EQ(listed(read("a.csv", grouped, {.decimal = "point"})), Lines{"1>2=1234"});
  EXPECT_EQ(listed(read("a.csv", grouped, {.decimal = "comma"})), Lines{"1>2=1.234"});
  expect_refused("a.csv", "1;2;0,5\n2;3;1.234\n", "--decimal");
  expect_refused("a.csv", "1;2;1.200\n2;3;7\n", "--decimal");
  expect_refused("a.txt", replaced(std::string(1200, '.'), ".", "1 2 1.200\n") + "2 3 2,5\n",
                 "line 1201");

  const std::string stray = "1 2\n2 3\n3 x\n";
  expect_refused("a.txt", stray, "line 3: found 'x'");
  EXPECT_EQ(vertices(read("a.txt", stray, {.ids = "names"})), (Lines{"1", "2", "3", "x"}));
  EXPECT_EQ(warnings(), Lines{});
}

TEST_F(SavedFiles, NoLineIsSkippedInSilence) {
  expect_refused("a.txt", "1 x\n2 3\n3 4\n", "line 1: found 'x'");
  expect_refused("a.txt", "9\n1 2\n2 3\n", "line 1: found nothing, expected the target");
  expect_refused("a.csv", "from,to,weight\na,b,1\nTotal,,1\n", "line 3: found nothing");
  expect_refused("a.csv", "from,to,weight\n1,2,0,5\n", "line 2: found 4 fields");
  expect_refused("a.csv", "from,to\na,\"b\nc\"\n", "line 2: found 'b\\x0bc'");
  expect_refused("a.csv", "from,to\na,\"b\nc,d\n", "line 2: found 'a,\"b");
  expect_refused("a.csv", "from,to\na,b\n#N/A,b\n", "line 3: found '#N/A'");
  expect_refused("a.csv", "from,to\n1,2\n2,1.2E+11\n", "line 3: found '1.2E+11'");
  expect_refused("a.csv", "from,to\n1,2\n#N/A,3\n4,5\n", "line 3: found '#N/A'");
  expect_refused("a.txt", "2 3 4\n1 2 #DIV/0!\n", "line 2: found '#DIV/0!'");
  expect_refused("a.csv", "from,year,weight\n1,2020,2\n", "--columns");
}

TEST_F(SavedFiles, NoEdgeIsInventedOrLostByAGuess) {
  expect_refused("a.tsv", "1\t2\t7\n2\t\t5\n3\t1\t9\n", "line 2");
  EXPECT_EQ(listed(read("a.csv", "# weight,source,target\n5,1,2\n")), Lines{"1>2=5"});
  EXPECT_EQ(listed(read("a.txt", "source a 3\nsource target 1\na target 4\n")).size(), 3);
}

TEST_F(SavedFiles, NumbersAtTheEdgesOfDouble) {
  EXPECT_EQ(listed(read("a.txt",
                        "1 1 1e-400\n1 1 5e-324\n1 1 1.0+100\n1 1 NaN\n1 1 -Infinity\n"
                        "1 1 123456789012345678901234\n")),
            (Lines{"1>1=0", "1>1=5e-324", "1>1=1e+100", "1>1=nan", "1>1=-inf",
                   "1>1=1.2345678901234569e+23"}));
  for (const char* bad : {"1.8e308", "--1", "1e", "0x10", "1.2.3"}) {
    expect_refused("a.txt", fmt::format("1 2 3\n1 2 {}\n", bad),
                   fmt::format("line 2: found '{}'", bad));
  }
}

TEST_F(SavedFiles, GephiRowsHaveTheirOwnDirections) {
  std::string table = "Source,Target,Type\n1,2,Undirected\n";
  EXPECT_EQ(read("a.csv", table).symmetry, Symmetry::symmetric);
  EXPECT_EQ(listed(read("a.csv", table + "2,3,directed\n")), (Lines{"1>2", "2>1", "2>3"}));

  // The one directed row lies beyond the lines that are sampled.
  for (int row = 0; row < 1500; ++row) table += "3,3,Undirected\n";
  const Entries mixed = read("a.csv", table + "2,3,Directed\n");
  EXPECT_EQ(mixed.symmetry, Symmetry::general);
  EXPECT_EQ(listed(mixed).size(), 1503);
}

}  // namespace
}  // namespace skerry::test
