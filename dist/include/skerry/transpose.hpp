#pragma once

#include <memory>
#include <optional>
#include <string>

#include "skerry/matrix.hpp"
#include "skerry/variants.hpp"

// Everything here is collective.
namespace skerry {

namespace detail {

class TransposeEngine {
 public:
  virtual ~TransposeEngine() = default;
  virtual void run() = 0;
  virtual std::shared_ptr<MatrixData> result() = 0;
};

std::unique_ptr<TransposeEngine> prepare_transposition(std::shared_ptr<const MatrixData> matrix,
                                                       TransposeVariant variant);
std::optional<std::string> check_transpose(const Entries& a, const MatrixData& transpose);

}  // namespace detail

/// The steps of `transpose`, apart: putting the matrix on its device, and transposing it there. It
/// shares the matrix, which need not outlive it. Too little memory is an Error.
template <class T>
class Transposition {
 public:
  /// By default the variant is the plan's, or else `scan`.
  explicit Transposition(const Matrix<T>& a, std::optional<TransposeVariant> variant = {})
      : engine_(detail::prepare_transposition(a.data(),
                                              detail::variant_for(a.grid().plan(), variant))) {}

  /// Waits for the device. On several ranks it also sends the entries to their new blocks.
  void run() { engine_->run(); }
  /// That of the last run. It makes one if there has been none, or if A has got new values since. A
  /// result that is still in use gets the values of each later run.
  Matrix<T> result() { return Matrix<T>(engine_->result()); }

 private:
  std::unique_ptr<detail::TransposeEngine> engine_;
};

/// Aᵀ, on the same grid: its rows lie as A's columns, and its columns as A's rows. Complex values
/// are not conjugated.
template <class T>
Matrix<T> transpose(const Matrix<T>& a, std::optional<TransposeVariant> variant = {}) {
  return Transposition<T>(a, variant).result();
}

/// Compares with the raw entries, with no code of the kernels. Returns what is wrong, if anything.
template <class T>
std::optional<std::string> check_transpose(const Entries& a, const Matrix<T>& transpose) {
  return detail::check_transpose(a, *transpose.data());
}

}  // namespace skerry
