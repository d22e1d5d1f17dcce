#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "skerry/detail/code_of.hpp"
#include "skerry/matrix.hpp"
#include "skerry/variants.hpp"
#include "skerry/vector.hpp"

// Everything here but the plain accessors is collective.
namespace skerry {

/// By the user's own indices, whatever order a matrix is laid out in.
enum class Triangle { lower, upper };

struct SolveOptions {
  /// Takes each pivot to be 1, whether it is stored or not.
  bool unit_diagonal = false;
  /// By default the plan's, or else `sync_free`. On a device without `device_scope` it is `level`,
  /// with a warning if the other was named.
  std::optional<SolveVariant> variant{};
  /// What messages call the rows, which otherwise count from 0.
  std::optional<IdTable> ids{};
};

namespace detail {

class SolveEngine {
 public:
  virtual ~SolveEngine() = default;
  virtual SolveVariant variant() const = 0;
  virtual Index levels() const = 0;
  virtual Index entries() const = 0;
  /// Takes other values than the matrix's, by source, until that gets new ones.
  virtual void load(const std::byte* values) = 0;
  virtual void solve(std::span<const VectorData* const> b, std::span<VectorData* const> x) = 0;
};

std::unique_ptr<SolveEngine> prepare_solve(std::shared_ptr<const MatrixData> matrix,
                                           const SemiringCode& code, Triangle triangle,
                                           const SolveOptions& options);
std::optional<std::string> check_solution(const MatrixData& matrix, Triangle triangle,
                                          bool unit_diagonal, const VectorData& b,
                                          const VectorData& x);

}  // namespace detail

/// One triangle of a square matrix of floats, doubles or Complex, analysed once for many solves. It
/// follows new values of the matrix without another analysis. A pivot that is zero or missing is an
/// Error that names its row. It shares the matrix, which need not outlive it.
template <class T>
requires(!std::is_integral_v<T>) class TriangularSolver {
 public:
  TriangularSolver(const Matrix<T>& a, Triangle triangle, const SolveOptions& options = {})
      : engine_(
            detail::prepare_solve(a.data(), detail::code_of<PlusTimes<T>>(), triangle, options)) {}

  SolveVariant variant() const { return engine_->variant(); }
  /// The unknowns in the longest chain of which each needs the one before.
  Index levels() const { return engine_->levels(); }
  /// Those of the triangle, without its diagonal.
  Index entries() const { return engine_->entries(); }

  /// Throws an Error unless both lie as the matrix's rows. x may be b. On OpenCL this may return
  /// once the work is queued, as a Product does.
  void solve(const Vector<T>& b, Vector<T>& x) {
    const detail::VectorData* in = &b.data();
    detail::VectorData* out = &x.data();
    engine_->solve({&in, 1}, {&out, 1});
  }

  /// Many at once, which share the rounds between ranks and on the CPU one pass over the matrix.
  void solve(const std::vector<Vector<T>>& b, std::vector<Vector<T>>& x) {
    std::vector<const detail::VectorData*> in(b.size());
    std::vector<detail::VectorData*> out(x.size());
    for (std::size_t k = 0; k < b.size(); ++k) in[k] = &b[k].data();
    for (std::size_t k = 0; k < x.size(); ++k) out[k] = &x[k].data();
    engine_->solve(in, out);
  }

 private:
  std::unique_ptr<detail::SolveEngine> engine_;
};

/// Multiplies x back, from sorted entries and with no code of the kernels. Returns where it misses
/// b by more than rounding explains, if it does.
template <class T>
std::optional<std::string> check_solution(const Matrix<T>& a, Triangle triangle, const Vector<T>& b,
                                          const Vector<T>& x, const SolveOptions& options = {}) {
  return detail::check_solution(*a.data(), triangle, options.unit_diagonal, b.data(), x.data());
}

}  // namespace skerry
