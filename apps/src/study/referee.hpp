#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "skerry/matrix.hpp"
#include "skerry/vector.hpp"
#include "skerry/vertex_values.hpp"

namespace skerry::app::study {

/// What is wrong with an answer, if anything.
using Verdict = std::optional<std::string>;

/// Judges one kernel's answers on one input. A verifier takes far longer than the kernel, so an
/// answer that agrees with a verified one to six digits in every entry passes at once. Any other
/// goes to the verifier. Every call is collective.
class Referee {
 public:
  using Verifier = std::function<Verdict()>;

  explicit Referee(Communicator world) : world_(std::move(world)) {}

  Verdict judge(const Vector<double>& answer, const Verifier& verify);
  Verdict judge(const Matrix<double>& answer, const Verifier& verify);
  /// T is `double` or `Index`.
  template <class T>
  Verdict judge(const VertexValues<T>& answer, const Verifier& verify);

 private:
  /// `digest` sums over this rank's entries. Only a matrix's total depends on its layout.
  Verdict judge_by(const std::function<std::uint64_t()>& digest, const Verifier& verify);

  Communicator world_;
  std::set<std::uint64_t> verified_;
};

}  // namespace skerry::app::study
