// A seeded property: a file cut into ranges at any byte gives the same records.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "skerry/detail/io/records.hpp"
#include "skerry/detail/io/stream.hpp"

namespace skerry::test {
namespace {

using namespace detail;

class ByteRanges : public testing::Test {
 protected:
  ~ByteRanges() override { unlink(path_.c_str()); }

  void save(const std::string& bytes, const char* format) {
    std::ofstream(path_, std::ios::binary) << bytes;
    size_ = bytes.size();
    layout_ = read_layout({path_}, {.format = format});
  }

  // The bytes of all the records, when the file is read in ranges that end at the cuts.
  std::string records(std::vector<std::uint64_t> cuts) const {
    cuts.push_back(size_);
    RecordReader reader(1, size_);
    std::uint64_t begin = 0;
    for (const std::uint64_t end : cuts)
      reader.read({path_}, {std::exchange(begin, end), end}, layout_);
    Records& all = reader.records();
    std::string bytes = fmt::format("{} lines, {} records", all.tally.lines, all.tally.records);
    all.pair_with(all, [&](auto& array, auto&) {
      const auto* start = reinterpret_cast<const char*>(array.data());
      bytes.append(start, start + array.size() * sizeof *array.data());
    });
    return bytes;
  }

  // The lines with ends of all kinds, of which the last may be missing.
  std::string joined(const std::vector<std::string>& lines) {
    constexpr std::array ends{"\n", "\r\n", "\r", " \n"};
    std::string text;
    for (const std::string& line : lines) text += (line.empty() ? " " : line) + ends[random() % 4];
    if (random() % 2 == 0) text.pop_back();
    return text;
  }

  std::mt19937 random{1};

 private:
  std::string path_ = std::filesystem::temp_directory_path() / fmt::format("skerry-{}", getpid());
  std::uint64_t size_ = 0;
  Layout layout_;
};

TEST_F(ByteRanges, ShortFilesCutAtEveryByte) {
  const std::vector<std::pair<const char*, std::vector<std::string>>> files{
      {"mtx",
       {"%%MatrixMarket matrix coordinate real general", "9 9 3", "1 2 .5", "", "% 7", "9 9 1D2",
        "3 4 5"}},
      {"mtx", {"%%MatrixMarket matrix array integer general", "2 2", "10", "0", "", "-3", "44"}},
      {"dimacs", {"c a", "p sp 20 2", "a 11 12 13", "c a 1 2 3", "a 2 1 0"}},
      {"metis", {"5 2", "", "3 5", "% 1", "2", "", "2"}},
      {"edges", {"# 1 2", "10 20 1", "30 40 0.5", "", "5 6 -1", "7 8 9"}},
      {"edges", {"from,to,note", "a,b,\"by boat,", "", "b,c,\"", "c,d,"}},
      {"edges", {"\xEF\xBB\xBFto,from", "\"a,b\",é", "c,d", "#e,f"}},
      {"adjacency", {"1 22 333", "4", "55 6"}}};
  for (int trial = 0; trial < 4; ++trial) {
    for (const auto& [format, lines] : files) {
      const std::string text = joined(lines);
      save(text, format);
      const std::string whole = records({});
      std::vector<std::uint64_t> every_byte;
      for (std::uint64_t cut = 1; cut < text.size(); ++cut) {
        ASSERT_EQ(records({cut}), whole) << text << " cut at " << cut;
        every_byte.push_back(cut);
      }
      EXPECT_EQ(records(every_byte), whole) << text;
    }
  }
}

TEST_F(ByteRanges, LongFilesCutAtRandom) {
  // Some lines are longer than a block.
  std::vector<std::string> lines(40'000);
  for (std::string& line : lines) {
    for (auto left = random() % 15'000 == 0 ? 40'000 : 1 + random() % 3; left > 0; --left) {
      line += fmt::format("{} ", random() % 100'000);
    }
  }
  const std::string text = joined(lines);
  save(text, "adjacency");
  const std::string whole = records({});
  EXPECT_THAT(whole, testing::StartsWith("40000 lines"));
  for (const std::string& bytes : {text, gzip(text)}) {
    save(bytes, "adjacency");
    for (int trial = 0; trial < 8; ++trial) {
      std::vector<std::uint64_t> cuts(5);
      for (std::uint64_t& cut : cuts) cut = random() % bytes.size();
      std::sort(cuts.begin(), cuts.end());
      EXPECT_TRUE(records(cuts) == whole) << testing::PrintToString(cuts);
    }
  }
}

TEST_F(ByteRanges, ALineEndMayStraddleTwoBlocks) {
  std::string body;
  for (int line = 0; line < 60'000; ++line) body += "1 2\r\n";
  for (std::size_t shift = 0; shift < 5; ++shift) {
    save(std::string(shift, ' ') + body, "edges");
    EXPECT_THAT(records({}), testing::StartsWith("60000 lines, 60000 records"));
  }
}

}  // namespace
}  // namespace skerry::test
