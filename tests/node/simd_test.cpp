#include "cpu/simd.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "skerry/buffer.hpp"

namespace skerry::test {
namespace {

using namespace detail;

// Everything that each operation returns or writes, for one random input.
template <class Isa>
std::vector<Word> outcomes(Isa, unsigned seed) {
  std::mt19937_64 random(seed);
  const auto sparse_or_dense = [&] {
    Word word = random();
    for (unsigned i = 0; i < seed % 5; ++i) word &= random();
    return seed % 7 == 0 ? ~word : word;
  };
  Buffer<Word> bitmap(4);
  for (Word& word : bitmap) word = sparse_or_dense();
  Buffer<LocalIndex> indices(64);
  for (LocalIndex& index : indices) index = static_cast<LocalIndex>(random() % 256);
  Buffer<std::int32_t> values(256);
  for (std::int32_t& value : values) value = static_cast<std::int32_t>(random());
  const Word mask = sparse_or_dense();
  const std::size_t count = seed % 65;

  std::vector<Word> results{Isa::pack(bitmap[0], mask), Isa::unpack(bitmap[0], mask),
                            Isa::probe(indices.data(), mask, bitmap.data()),
                            Isa::find_set(indices.data(), count, bitmap.data())};
  Buffer<LocalIndex> clear(count);
  clear.truncate(Isa::keep_clear(indices.data(), count, bitmap.data(), clear.data()));
  results.insert(results.end(), clear.begin(), clear.end());
  Isa::spread(values.data() + 64, mask, mask & ~bitmap[1], values.data());
  Buffer<Index> gathered(count);
  Isa::gather(values.data(), indices.data(), count, gathered.data());
  results.insert(results.end(), values.begin(), values.end());
  results.insert(results.end(), gathered.begin(), gathered.end());
  return results;
}

TEST(Simd, Avx2AgreesWithThePortableCode) {
  if (!cpu::has_avx2()) GTEST_SKIP() << "this processor has no AVX2";
  for (unsigned seed = 0; seed < 500; ++seed) {
    std::vector<Word> results;
    cpu::with_isa(true, [&](auto isa) { results = outcomes(isa, seed); });
    EXPECT_EQ(results, outcomes(cpu::Portable{}, seed)) << "seed " << seed;
  }
}

}  // namespace
}  // namespace skerry::test
