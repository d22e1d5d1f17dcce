#pragma once

#include <functional>
#include <vector>

#include "skerry/detail/arithmetic_code.hpp"
#include "skerry/variants.hpp"

// One rank's kernels for products of two matrices.
namespace skerry::detail {

/// Some rows of a product.
struct RowsWanted {
  Extent rows;
  const Panel* mask = nullptr;  ///< Of just these rows.
  bool complement = false;
  std::size_t expected = 0;     ///< A guess at their entries.
  std::size_t room = 0;         ///< More entries than this are an Error.
  std::size_t panel_limit = 0;  ///< A panel has fewer entries, unless it is a single row.
};

struct RowsMade {
  std::size_t terms = 0;
  std::size_t entries = 0;
};

struct SpgemmSetup {
  const SemiringCode& code;
  SpgemmVariant variant;
  Growth growth;
  /// The CPU tells it, on the calling thread, how far a pass over the rows has come. It may throw.
  std::function<void(double)> on_progress{};
};

/// Multiplies two panels, where A's columns number B's rows and need not ascend. Every call can
/// throw.
class SpgemmKernels {
 public:
  virtual ~SpgemmKernels() = default;

  /// Both must stay until `unload`. If A has no values, B's are added up as they are.
  virtual void load(const Panel& a, const Panel& b) = 0;
  virtual void unload() = 0;

  /// Waits for the result, which stays on the device and replaces the last one.
  virtual RowsMade multiply(const RowsWanted& wanted) = 0;
  /// Brings it to the host: panels that cover the rows in order, with ascending columns.
  virtual std::vector<Panel> take() = 0;
  /// Frees it instead.
  virtual void drop() = 0;

  /// Adds the terms to the `values` of rows whose structure is known. Unless that `has_all` their
  /// places, the other terms are dropped. `values` must be the start of a Buffer.
  virtual void add_to(const Panel& c, std::byte* values, bool has_all) = 0;
  /// How many terms of the mask's rows fall on its entries. It reads no values.
  virtual std::size_t count_terms(const Panel& mask) = 0;
};

/// The kernels must let go of their operands before those go.
class Loan {
 public:
  Loan(SpgemmKernels& kernels, const Panel& a, const Panel& b) : kernels_(kernels) {
    try {
      kernels.load(a, b);
    } catch (...) {
      kernels.unload();
      throw;
    }
  }
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() { kernels_.unload(); }

 private:
  SpgemmKernels& kernels_;
};

/// Throws the Error of too many entries for the room.
void require_room(std::size_t entries, std::size_t room);

}  // namespace skerry::detail
