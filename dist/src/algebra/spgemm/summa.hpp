#pragma once

#include "algebra/spgemm/stages.hpp"
#include "skerry/detail/spgemm_kernels.hpp"

namespace skerry::detail {

/// Operands that lie as a product needs them.
struct Factors {
  std::shared_ptr<const MatrixData> a;
  std::shared_ptr<const MatrixData> b;
  std::shared_ptr<const MatrixData> mask;
  bool complement;
};

/// Their product, without its block yet.
MatrixData shell_of_product(const Factors& factors);
/// How many more entries this rank's memory can take.
std::size_t free_entries_on(const Grid& grid, Type type);

/// One product on a grid. Every call is collective.
class GridProduct {
 public:
  static constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

  GridProduct() = default;
  GridProduct(const GridProduct&) = delete;
  GridProduct& operator=(const GridProduct&) = delete;
  virtual ~GridProduct() = default;

  /// Throws an Error rather than hold more than `room` entries, or more than the memory does.
  /// Returns this rank's terms.
  virtual std::size_t run(std::size_t room) = 0;
  /// The result of the last run, once.
  virtual MatrixData take() = 0;

  /// Replaces the values of a result for operands of the same structure.
  virtual void refill(MatrixData& result) = 0;
};

class Summa final : public GridProduct {
 public:
  /// This rank's block is `expected` to have about so many entries.
  Summa(Factors factors, const SpgemmSetup& setup, double expected,
        Stages::Scope scope = Stages::Scope::grid);

  std::size_t run(std::size_t room) override;
  MatrixData take() override;
  void refill(MatrixData& result) override;

 private:
  RowsMade multiply(Extent rows, std::size_t room, std::size_t limit);
  void add_stage(std::size_t room);
  void merge(const Panel& old, const Panel& partial, std::vector<Panel>& into);
  std::size_t free_entries() const { return free_entries_on(grid_, setup_.code.type); }

  Factors factors_;
  const Grid& grid_ = factors_.a->grid();
  SpgemmSetup setup_;
  std::size_t bytes_ = bytes_of(setup_.code.type);
  double expected_;
  Stages stages_;
  std::vector<Extent> ranges_;
  std::unique_ptr<SpgemmKernels> kernels_;
  std::unique_ptr<SpgemmKernels> merger_;
  bool is_resident_ = false;  // The operands stay on the device, and so does a result.
  std::vector<Panel> strips_;
  std::size_t strip_limit_ = 0;
  std::size_t terms_ = 0;
};

}  // namespace skerry::detail
