#include "io/scanner.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

namespace skerry::test {
namespace {

// The bits of the number that takes up all of `text`.
std::optional<std::uint64_t> scanned(const std::string& text) {
  const std::string block = text + '\n' + std::string(detail::LineBlocks::slack, '\0');
  detail::Scanner scanner(block.data(), block.data() + text.size() + 1, {});
  double value = 0;
  if (!scanner.number(value) || !scanner.line_end()) return std::nullopt;
  return std::bit_cast<std::uint64_t>(value);
}

void expect_as_strtod(const std::string& text) {
  EXPECT_EQ(scanned(text), std::bit_cast<std::uint64_t>(std::strtod(text.c_str(), nullptr)))
      << text;
}

TEST(Scanner, RoundsAsTheCLibraryDoes) {
  for (const char* text : {"0", "-0.0", ".5", "5.", "9007199254740993", "9999999999999999999",
                           "18446744073709551617", "0.00000000000000000001", "1E+27", "1e28"}) {
    expect_as_strtod(text);
  }
  // About one in 2000 falls in the middle between two doubles.
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100'000; ++trial) {
    std::string text = std::to_string(random() >> random() % 24);
    text.insert(random() % text.size(), 1, '.');
    expect_as_strtod(fmt::format("{}e{}", text, static_cast<int>(random() % 50) - 25));
  }
}

TEST(Scanner, DeclinesWhatIsNoNumber) {
  for (const char* text :
       {"", "-", ".", "e5", "1e", "1e+", "1e+-2", "1.2.3", "--1", "1,5", "1e999"}) {
    EXPECT_EQ(scanned(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace skerry::test
