#include "study/referee.hpp"

#include <bit>

namespace skerry::app::study {
namespace {

std::uint64_t stirred(std::uint64_t hash, Index word) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  hash = (hash + static_cast<std::uint64_t>(word) + 1) * golden_ratio;
  hash = (hash ^ (hash >> 32)) * golden_ratio;
  return hash ^ (hash >> 29);
}

// Rounded to its sign, its exponent and 20 bits more.
std::uint64_t stirred(std::uint64_t hash, double value) {
  const auto bits = std::bit_cast<std::uint64_t>(value == 0 ? 0.0 : value);
  return stirred(hash, static_cast<Index>((bits + (std::uint64_t{1} << 31)) >> 32));
}

}  // namespace

Verdict Referee::judge(const Vector<double>& answer, const Verifier& verify) {
  const Buffer<double> values = answer.values();
  const std::vector<Index> indices = answer.indices();
  const auto digest = [&] {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i)
      sum += stirred(stirred(0, indices[i]), values[i]);
    return sum;
  };
  return judge_by(digest, verify);
}

Verdict Referee::judge(const Matrix<double>& answer, const Verifier& verify) {
  const auto digest = [&] {
    const Entries entries = answer.local_entries();
    const auto* values = std::get_if<Buffer<double>>(&entries.values);
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < entries.tuples.size(); ++i) {
      const Tuple tuple = entries.tuples[i];
      // With its turn, since a row that is out of order is wrong.
      sum += stirred(stirred(stirred(i, tuple.row()), tuple.column()),
                     values != nullptr ? (*values)[i] : 1.0);
    }
    return sum;
  };
  return judge_by(digest, verify);
}

template <class T>
Verdict Referee::judge(const VertexValues<T>& answer, const Verifier& verify) {
  const auto digest = [&] {
    std::uint64_t sum = 0;
    for (std::size_t i = 0; i < answer.piece.size(); ++i)
      sum += stirred(stirred(0, answer.partition.index(world_.rank(), i)), answer.piece[i]);
    return sum;
  };
  return judge_by(digest, verify);
}

template Verdict Referee::judge(const VertexValues<double>&, const Verifier&);
template Verdict Referee::judge(const VertexValues<Index>&, const Verifier&);

Verdict Referee::judge_by(const std::function<std::uint64_t()>& digest, const Verifier& verify) {
  const std::uint64_t total = world_.sum(digest());
  if (verified_.contains(total)) return std::nullopt;
  Verdict verdict = verify();
  if (!verdict) verified_.insert(total);
  return verdict;
}

}  // namespace skerry::app::study
