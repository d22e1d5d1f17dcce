#include "cpu/row_words.hpp"

#include <numeric>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail::cpu {
namespace {

LocalIndex count_words(std::span<const LocalIndex> row) {
  LocalIndex count = row.empty() ? 0 : 1;
  for (std::size_t i = 1; i < row.size(); ++i)
    count += (row[i] ^ row[i - 1]) >= word_bits ? 1U : 0U;
  return count;
}

// Making the words costs about as much as using each row of B a few times.
bool pays(const Rows& a, const Rows& b) {
  const std::size_t step = a.entries() / 512 | 1;
  std::size_t terms = 0;
  std::size_t words = 0;
  for (std::size_t at = 0; at < a.entries(); at += step) {
    const auto row = b.row(a.columns[a.first() + at]);
    terms += row.size();
    words += count_words(row);
  }
  return 4 * words < 3 * terms && (terms - words) * step > 3 * std::size_t{b.entries()};
}

}  // namespace

RowWords RowWords::of(const Rows& a, const Rows& b, int threads) {
  constexpr std::size_t chunk = 1024;
  RowWords result;
  if (!pays(a, b)) return result;
  result.offsets = Buffer<LocalIndex>(b.height() + std::size_t{1});
  parallel_chunks(threads, b.height(), chunk, [&](std::size_t begin, std::size_t end) {
    for (std::size_t row = begin; row < end; ++row)
      result.offsets[row + 1] = count_words(b.row(row));
  });
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());
  result.numbers = Buffer<LocalIndex>(result.offsets[b.height()]);
  result.words = Buffer<Word>(result.numbers.size());
  parallel_chunks(threads, b.height(), chunk, [&](std::size_t begin, std::size_t end) {
    LocalIndex* numbers = result.numbers.data();
    Word* words = result.words.data();
    std::size_t next = result.offsets[begin];
    for (std::size_t row = begin; row < end; ++row) {
      LocalIndex number = padding;
      Word word = 0;
      for (const LocalIndex column : b.row(row)) {
        const std::size_t is_new = std::exchange(number, column / word_bits) != column / word_bits;
        next += is_new;
        word = (word & (is_new - 1)) | bit_of(column);
        numbers[next - 1] = number;
        words[next - 1] = word;
      }
    }
  });
  return result;
}

}  // namespace skerry::detail::cpu
