// The rules for a table's layout: each kind of file has its one reading, or is refused.

#include <fmt/format.h>

#include "support/files.hpp"

namespace skerry::test {
namespace {

class Tables : public FileTest {
 protected:
  void expect_read(const Lines& texts, const Lines& edges, const ReadOptions& options = {}) {
    for (const std::string& text : texts) {
      try {
        EXPECT_EQ(listed(read("a", text, options)), edges) << text;
      } catch (const Error& error) {
        ADD_FAILURE() << text << error.what();
      }
    }
    EXPECT_EQ(warnings(), Lines{});
  }

  Entries read_parts(const Lines& texts, const ReadOptions& options = {}) {
    const std::string folder = fmt::format("in{}", ++folders_);
    for (std::size_t i = 0; i < texts.size(); ++i)
      save(fmt::format("{}/{}.csv", folder, i), texts[i]);
    return read_entries(context, path(folder), options);
  }

  // More rows than are sampled.
  static std::string many(const char* row) {
    std::string text;
    for (int i = 1; i <= 1500; ++i) text += fmt::format(fmt::runtime(row), i, i + 1);
    return text;
  }

 private:
  int folders_ = 0;
};

TEST_F(Tables, TheHeaderNamesTheEnds) {
  expect_read({"from,to,source\nA,B,survey\nB,C,census\n", "target,from,to\nx,A,B\ny,B,C\n",
               "dst,note,src\nB,,A\nC,x,B\n", "Source Node,:END_ID\nA,B\nB,C\n",
               "source_id,target_id,source,target\np,q,A,B\nq,r,B,C\n", "gene1,gene2\nA,B\nB,C\n",
               "end_station,start_station\nB,A\nC,B\n", "#node1\tnode2\nA\tB\nB\tC\n",
               "# to from\nB A\nC B\n", "source,target,start,end\nA,B,x,y\nB,C,x,y\n"},
              {"A>B", "B>C"});
  for (const char* text : {"source,target,from,to\nA,B,C,D\n", "owner,dst,note\nA,B,x\n",
                           "boss,worker,from,to\nA,B,2020-01-01,2021-01-01\n",
                           "head,relation,tail\nA,knows,B\n", "Ada knows Ben\nBen likes Cy\n"}) {
    expect_refused("a", text, "--columns", {.values = false});
  }
}

TEST_F(Tables, APairOfTitlesBeatsNumbersThatCoincide) {
  expect_read(
      {"month,day,from_city,to_city\n1,1,A,B\n1,2,B,C\n", "sender,to,source\nA,B,web\nB,C,app\n",
       "user,item,rating\nA,B,1\nB,C,2\n", "date,boss,worker\n2020-01-01,A,B\n2020-01-02,B,C\n",
       "boss,worker,from_year,to_year\nA,B,1999,2001\nB,C,2001,2002\n"},
      {"A>B", "B>C"}, {.values = false});
  expect_read({"user,item,stars\n7,x,7\n8,y,7\n"}, {"7>x", "8>y"},
              {.values = false, .columns = "1,2"});
  expect_read({"user,item,rating\nu1,1,2\nu2,2,1\n"}, {"u1>1", "u2>2"}, {.values = false});
  expect_read({"child,parent,km\n2,1,1\n3,1,7\n4,2,1\n"}, {"2>1", "3>1", "4>2"}, {.values = false});
  for (const char* text :
       {"boss,worker,from,to\nA,B,2019,2021\nB,C,2018,2020\n", "line,stop,next\nRed,A,B\nRed,B,C\n",
        "1 pp 2\n2 pp 3\n", "(1, 2)\n(2, 3)\n"})
    expect_refused("a", text, "--columns", {.values = false});
}

TEST_F(Tables, AnEdgeThatLooksLikeAHeaderStays) {
  expect_read({"TP53 MDM2\nMDM2 ATM\nBRCA1 BRCA2\n"}, {"TP53>MDM2", "MDM2>ATM", "BRCA1>BRCA2"});
  expect_read({"a b\nb c\nu v\n"}, {"a>b", "b>c", "u>v"});
  expect_read({"the cat 3\nfrom to 1\n"}, {"the>cat=3", "from>to=1"});
  expect_refused("a", "BRCA1 BRCA2\nTP53 MDM2\nMDM2 ATM\n", "line 1");
  expect_refused("a", "Ada Ben\nBen Cy\n" + many("{} {}\n"), "--ids names");
}

TEST_F(Tables, WhatProgramsAddIsNoEdge) {
  expect_read(
      {"0,1\nA,B\nB,C\n", "```csv\nA,B\nB,C\n```\n", "source,target\n------,------\nA,B\nB,C\n",
       " source | target\n--------+--------\n A | B\n B | C\n(2 rows)\n",
       "| from | to |\n| --- | --- |\n| A | B |\n| B | C |\n"},
      {"A>B", "B>C"});
  expect_read({"sp|A,sp|B\nsp|B,sp|C\n"}, {"sp|A>sp|B", "sp|B>sp|C"});
}

TEST_F(Tables, AGapIsNoVertex) {
  for (const char* text :
       {"\"from\",\"to\"\n\"A\",NA\n", "from,to\nA,NULL\n", "from\tto\n\\N\tA\n"})
    expect_refused("a", text, "--ids names");
  expect_read({"from,to\nA,NULL\n"}, {"A>NULL"}, {.ids = "names"});
  expect_read({"from,to\nZA,NA\n"}, {"ZA>NA"});
}

TEST_F(Tables, RowNumbersAreNoEnd) {
  expect_read(
      {",member,friend\n0,10,20\n1,20,30\n", "\"\",\"V1\",\"V2\"\n\"1\",10,20\n\"2\",20,30\n",
       "\"from\" \"to\"\n\"1\" 10 20\n\"2\" 20 30\n", "V1 V2\n1 10 20\n2 20 30\n",
       ",0,1\n0,10,20\n1,20,30\n", "Unnamed: 0,a,b\n0,10,20\n1,20,30\n",
       "id,from,to\n7,10,20\n9,20,30\n", "id,fan_id,star_id\n10,10,20\n12,20,30\n"},
      {"10>20", "20>30"});
  expect_read(
      {"link,tail,head,length\n1,10,20,3\n2,20,30,4\n", "link,a,b,length\n1,10,20,3\n2,20,30,4\n"},
      {"10>20=3", "20>30=4"});
  expect_refused("a", "link,a,b\n1,1,2\n2,3,1\n3,2,4\n", "--columns", {.values = false});
  expect_refused("a", "\"1\" 10 20\n\"2\" 20 30\n", "--columns");
  expect_refused("a", "from to\n1 2 5\n2 3 7\n", "line 2: found 3 fields");
}

TEST_F(Tables, OnlyAKnownWordMakesAWeight) {
  expect_read({"from,to,weight_km\nA,B,5\n", "from,to,year,Edge Weight\nA,B,1999,5\n",
               "from,to,Cost [EUR],note\nA,B,5,x\n", "A B 5\n", "from,to,weight,meta\nA,B,5,{}\n",
               ":START_ID,:END_ID,weight:float\nA,B,5\n"},
              {"A>B=5"});
  for (const auto& [text, words] : std::vector<std::pair<std::string, std::string>>{
           {"from,to,km\nA,B,5\n", "whether 'km' holds the weights; give --columns from,to,km"},
           {"from,to,fare\nA,B,$5\n", "'fare'"},
           {"from,to,cost_centre\nA,B,5\n", "'cost_centre'"},
           {"from,to,cost,distance\nA,B,9,5\n", "which of 'cost', 'distance'"},
           {"# SRC DST UNIXTS\nA B 1082040961\n", "'UNIXTS'"},
           {"# user friend year\nA B 1999\n", "'year'"},
           {"A B 900 5\n", "column 3, column 4"},
           {"A B {'km': 5}\n", "'km'"}}) {
    expect_refused("a", text, words);
    expect_read({text}, {"A>B"}, {.values = false});
    expect_read({text}, {"A>B"}, {.columns = "1,2"});
  }
  expect_read({"from,to,km\nA,B,5\n", "A B {'km': 5}\n"}, {"A>B=5"}, {.columns = "1,2,km"});
  for (const char* text :
       {"1 2 1082040961\n2 3 1082155839\n", "1 2 1082040961000\n2 3 1082155839123\n",
        "1 2 20200101\n2 3 20200317\n", "from,to,km\nA,B,NA\nB,C,NA\nA,C,4\n"})
    expect_refused("a", text, "--unweighted");
}

TEST_F(Tables, AMissingWeightIsAFault) {
  expect_refused("a", "1 2 10\n2 3 10\n3 4", "line 3", {.values = false});
  expect_refused("a", "1 2\n2 3 10\n3 4 10\n", "line 1");
  expect_refused("a", "Ada,Ben,NA\nCy,Dee,5\n", "line 1: found 'NA'");
  expect_refused("a", "0 1 {'weight': 4}\n1 2 {}\n", "line 2: found nothing");
  expect_refused("a", many("{} {} {{}}\n") + "1 3 {'weight': 4}\n", "line 1501: found the weight");
  expect_refused("a", "from,to,weight\n" + many("{},{},\n") + "1,3,4\n", "line 1502");
  expect_refused("a", "from,to,km\n" + many("{},{},\n") + "1,3,4\n", "line 1502");
  const std::string gap = "source,target,weight\n1,2,10\n1,3,\n";
  expect_refused("a", gap, "line 3: found nothing");
  expect_read({gap}, {"1>2", "1>3"}, {.values = false});
}

TEST_F(Tables, AFirstLineOfNamesIsAnEdgeIfTheyComeAgain) {
  expect_read({"Ada,Ben\nBen,Cy\n"}, {"Ada>Ben", "Ben>Cy"});
  expect_read({"a b\nc d\n"}, {"a>b", "c>d"});
  expect_read({"node1 node2\nnode2 node3\n"}, {"node1>node2", "node2>node3"});
  expect_read({"employee,manager,weight\nAda,Ben,5\n"}, {"Ada>Ben=5"});
  const std::string header = "employee,manager\n";
  expect_refused("a", header + many("p{},p{}\n") + header, "line 1: 'employee,manager' may be");
  EXPECT_EQ(read("a", header + many("p{},p{}\n") + "p1,manager\n").rows, 1503);
}

TEST_F(Tables, ALineThatFitsIsAnEdgeWhateverItStartsWith) {
  expect_read({"source,target\n#cats,#dogs\n# 1 fan,#cats\n# a note\n% off,# 1 fan\n",
               "# a note\n#cats,#dogs\n# 1 fan,#cats\n% off,# 1 fan\n"},
              {"#cats>#dogs", "# 1 fan>#cats", "% off># 1 fan"});
  expect_read({"# tags\n#cats #dogs\n# a\n#dogs birds\n"}, {"#cats>#dogs", "#dogs>birds"});
  expect_read({"1,2\n#2,3\n# 3,4\n"}, {"1>2"});
  expect_refused("a", "from,to\nA,B\n#cats,dogs,birds\n", "line 3");
  expect_refused("a", "# Ada,Ben\nBen,Cy\nCy,Dee\n", "line 1: '# Ada,Ben' may be a comment");
}

TEST_F(Tables, AMarkedRowMayFollowAnyHeader) {
  expect_read({"Ferries\rmember;friend;Distance(km)\r# 1 fan;Ada;11,25\rCy;Dee;7\r",
               "member,friend,weight\n# a note\n# 1 fan,Ada,11.25\nCy,Dee,7\n"},
              {"# 1 fan>Ada=11.25", "Cy>Dee=7"});
}

TEST_F(Tables, AMarkedRowThatSpansLinesNeedsQuotes) {
  const std::string header = "from,to,note\n";
  const std::string rest = ",B,\"a,\nb,c\"\nB,C,\n";
  expect_refused("a", header + "% off" + rest, "line 2: '% off,B,\"a,' may be a comment");
  expect_refused("a", header + "A,B,\n#cats" + rest, "line 3: '#cats,B,\"a,' may be a comment");
  expect_read({header + "\"% off\"" + rest}, {"% off>B", "B>C"});
  expect_read({header + "# a 5\" disk, \"so\nA" + rest}, {"A>B", "B>C"});
}

TEST_F(Tables, ASeparatorInANameMakesNoTitleOfTheRowsAbove) {
  expect_read(
      {"# Ferries\nA,B,1\nB,C,2\na|b,A,3\n", "Ferries\nboss,worker,w\nA,B,1\nB,C,2\na|b,A,3\n",
       "# Ferries of the north\nA B 1\nB C 2\na|b A 3\n"},
      {"A>B=1", "B>C=2", "a|b>A=3"});
  expect_read({"A|B\nB|a;b\na;b|A\n", "A,B\nB,a;b\na;b,A\n"}, {"A>B", "B>a;b", "a;b>A"});
  expect_read({"A,x\nB,y\nC,y|z\n"}, {"A>x", "B>y", "C>y|z"}, {.columns = "1,2"});
  expect_read({"Ferries, north\nA;B;1,5\nC;D;2,5\n"}, {"A>B=1.5", "C>D=2.5"});
  expect_read({"Ferry routes\nA\tB\nB\tC\n", "Ferry routes\nA, B\nB, C\n"}, {"A>B", "B>C"});
  expect_refused("a", "A,B\nC,w;x\nD,y;z\n", "line 2: cannot tell whether ';' or ','");
}

TEST_F(Tables, CountsAboveTheRowsAreNoEdge) {
  expect_read({"3\n0 1 2.5\n1 2 4\n", "3 2\n0 1 2.5\n1 2 4\n", "3\n2\n0 1 2.5\n1 2 4\n"},
              {"0>1=2.5", "1>2=4"});
  expect_refused("a", "5 4\n0 1\n1 2\n2 3\n3 4\n", "line 1: '5 4' may be an edge");
  expect_refused("a", "1501 1500\n" + many("{} {}\n"), "line 1");
  expect_refused("a", "3 3 2\n1 2\n2 3\n", "--format mtx");
  EXPECT_EQ(read("a", "1501 1400\n" + many("{} {}\n")).rows, 1501);
}

TEST_F(Tables, ADenseMatrixIsNoList) {
  for (const char* text : {",A,B,C\nA,0,5,0\nB,0,0,7\nC,0,0,0\n", "0 5 0\n0 0 7\n1 0 0\n",
                           ",V1,V2,V3\n1,0,1,0\n2,0,0,1\n3,1,0,0\n",
                           "a,b,c,d\n1,1,0,0\n0,0,1,0\n0,0,0,1\n1,0,0,0\n"}) {
    expect_refused("a", text, "adjacency matrix", {.values = false});
  }
}

TEST_F(Tables, AQuotedFieldMaySpanLines) {
  expect_read({"from,to,note\nA,B,\"by boat,\r\nC,D,then on foot\"\nB,C,none\n",
               "from,to,\"your\nnote\"\nA,B,\nB,C,\"\n\"\"\n\"\n"},
              {"A>B", "B>C"});
  const std::string late = "from,to,note\n" + many("{},{},x\n") + "1,3,\"a\n7,9,b\"\n";
  EXPECT_EQ(listed(read("a", late + many("{},{},x\n"))).size(), 3001);
  expect_refused("a", late + "1,x\n", "line 1504");
}

TEST_F(Tables, IdsStayAsTheyCame) {
  expect_read({"from,to\n007,12\n7,00501\n"}, {"007>12", "7>00501"});
  expect_read({"007 12\n"}, {"7>12"}, {.ids = "numbers"});
  expect_read({"from,to\n99999,1e+05\n100000,1.2e+07\n"}, {"99999>100000", "100000>12000000"});
  expect_refused("a", "from,to\n1,2\n2,1.23457e+06\n", "line 3");
  expect_refused("a", "from,to\n1.23457E+11,5\n1.23457E+11,6\n", "line 2");
  expect_read({"user,tag\n1,cats\n2,cats\n"}, {"1>cats", "2>cats"});
  const Entries late = read("a", many("{} {}\n") + "01 1\n");
  EXPECT_EQ(late.rows, 1502);
  EXPECT_EQ(late.ids.label_of(0), "01");
}

TEST_F(Tables, WholeWeightsKeepAllTheirDigits) {
  expect_read({"1 1 9007199254740993\n1 2 -3\n"}, {"1>1=9007199254740993", "1>2=-3"});
  expect_read({"1 1 9007199254740993\n1 2 0.5\n"}, {"1>1=9007199254740992", "1>2=0.5"});
}

TEST_F(Tables, NetworkXWritesDictionaries) {
  expect_read({"0 1 {}\n1 2 {}\n", "0,1,{'color': 'red'}\n1,2,{}\n"}, {"0>1", "1>2"});
  expect_read({"a b {'weight': 4}\nb c {'note': \"it's, {x}: 1\", 'at': (1, 2), 'weight': 2.5}\n",
               "a\tb\t{'weight': np.float64(4.0)}\nb\tc\t{'weight': 2.5, 'year': 1999}\n"},
              {"a>b=4", "b>c=2.5"});
  expect_read({"A,{}\nB,A\n", "A {}\nB A\n", "A {} {}\nB A {}\n"}, {"A>{}", "B>A"});
  expect_read({"from,to\n#cats,{}\nB,A\n"}, {"#cats>{}", "B>A"});
}

TEST_F(Tables, JoinedFilesRepeatTheirHeader) {
  expect_read({"from,to\nA,B\nFrom,To\nB,C\n"}, {"A>B", "B>C"});
  expect_refused("a", "from,to\nA,B\nto,from\nC,B\n", "line 3: found the header");
  expect_refused("a", "A,B\nfrom,to\nB,C\n", "line 1: found 'A,B', which looks like an edge");
}

TEST_F(Tables, EachPartHasItsOwnHead) {
  const Lines edges{"A>B=5", "B>C=7"};
  EXPECT_EQ(listed(read_parts({"source,target,weight\nA,B,5\n", "Cost;Target;Source\n7;C;B\n"})),
            edges);
  EXPECT_EQ(listed(read_parts({"w,to,from\n", "5,B,A\n", "7,C,B\n"})), edges);
  EXPECT_EQ(listed(read_parts(
                {"Links, north\nboss,worker,w\nA,B,5\n", "Links, south\nworker,boss,w\nC,B,7\n"},
                {.columns = "boss,worker,w"})),
            edges);
  EXPECT_EQ(listed(read_parts({"Source,Target,Type\nA,B,Undirected\n", "Source,Target\nB,C\n"})),
            (Lines{"A>B", "B>A", "B>C"}));
  EXPECT_EQ(listed(read_parts({"A,B\nB,C\n", "Dee,Eve\n1,2\n2,3\n"})),
            (Lines{"A>B", "B>C", "Dee>Eve", "1>2", "2>3"}));
  EXPECT_EQ(listed(read_parts({"1,2\n", "from,to\nA,B\n"})), (Lines{"1>2", "A>B"}));
  EXPECT_THAT(
      [&] {
        read_parts({"from,to,weight\nA,B,5\n", "from,to\nB,C\n"});
      },
      fails_with(Fault::bad_input, "1.csv: has no weights"));
  EXPECT_THAT(
      [&] {
        read_parts({"from,to\n1,2\n", "friend,member\n2,3\n"});
      },
      fails_with(Fault::bad_input, "1.csv, line 1"));
}

}  // namespace
}  // namespace skerry::test
