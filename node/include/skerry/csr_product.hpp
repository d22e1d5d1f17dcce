#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "skerry/detail/code_of.hpp"
#include "skerry/devices.hpp"
#include "skerry/plan.hpp"

// Products in one process, which need no MPI: link `skerry::node`.
namespace skerry {

/// Where a matrix's entries lie, by rows. Indices count from 0. There are under 2^31 entries.
struct CsrPattern {
  std::int32_t width;                     ///< How many columns the matrix has.
  std::span<const std::int32_t> offsets;  ///< One more than the rows, rising from 0.
  std::span<const std::int32_t> columns;  ///< Ascending within each row.
};

namespace detail {

class CsrEngine {
 public:
  virtual ~CsrEngine() = default;
  virtual const DeviceInfo& device_info() const = 0;
  virtual void load(std::span<const std::byte> values) = 0;
  virtual void multiply(std::span<const std::byte> x, std::span<std::byte> y) = 0;
};

std::unique_ptr<CsrEngine> prepare_csr(const CsrPattern& pattern, const SemiringCode& code,
                                       const Plan& plan);

}  // namespace detail

/// A matrix that is prepared once, for many products with the caller's own vectors.
template <Semiring S>
class CsrProduct {
 public:
  using Value = typename S::Value;

  /// Copies the matrix into the plan's variant, which may be any but `symmetric`, on the plan's
  /// device. Without a number of threads it takes OpenMP's. The grid and the order play no part.
  /// Arrays that do not fit together are an Error.
  CsrProduct(const CsrPattern& pattern, std::span<const Value> values, const Plan& plan = {})
      : engine_(detail::prepare_csr(pattern, detail::code_of<S>(), plan)) {
    replace_values(values);
  }

  /// Takes a new value for each entry, and keeps the layout. Any other count is an Error.
  void replace_values(std::span<const Value> values) { engine_->load(std::as_bytes(values)); }

  /// y = A·x. Vectors that overlap or have the wrong lengths are an Error, as is an integer that
  /// overflows. The CPU works on them in place; any other device gets a copy of x, and gives one of
  /// y.
  void multiply(std::span<const Value> x, std::span<Value> y) {
    engine_->multiply(std::as_bytes(x), std::as_writable_bytes(y));
  }

  /// The device that multiplies.
  const DeviceInfo& device_info() const { return engine_->device_info(); }

 private:
  std::unique_ptr<detail::CsrEngine> engine_;
};

}  // namespace skerry
