#include "skerry/matrix.hpp"

#include <fmt/core.h>

#include <cmath>

#include "assembly.hpp"
#include "placement.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/error.hpp"
#include "sound_entries.hpp"

namespace skerry {

using detail::Ends;
using detail::require_sound;

template <class T>
Matrix<T>::Matrix(const Entries& entries, const Plan& plan, MatrixOptions options) {
  const Context& context = entries.context;
  const Grid grid(context, plan.grid.value_or(GridShape{context.world().size(), 1}));
  const int threads = plan.threads.value_or(context.threads());
  if (threads < 1) throw Error(Fault::bad_input, "each rank needs at least one thread");
  require_sound(entries);
  if (entries.rows == entries.columns) {
    rows_ = columns_ = detail::place(grid, entries, Ends::both, plan.order, threads);
  } else {
    rows_ = detail::place(grid, entries, Ends::rows, plan.order, threads);
    columns_ = detail::place(grid, entries, Ends::columns, plan.order, threads);
    if (options.transposed) std::swap(rows_, columns_);
  }
  assemble(entries, options, threads);
}

template <class T>
Matrix<T>::Matrix(const Entries& entries, std::shared_ptr<const Distribution> rows,
                  std::shared_ptr<const Distribution> columns, MatrixOptions options)
    : rows_(std::move(rows)), columns_(std::move(columns)) {
  const Index height = options.transposed ? entries.columns : entries.rows;
  const Index width = options.transposed ? entries.rows : entries.columns;
  if (this->rows() != height || this->columns() != width) {
    throw Error(Fault::bad_input,
                fmt::format("distributions of {} rows and {} columns do not fit a {} x {} matrix",
                            this->rows(), this->columns(), height, width));
  }
  if (grid().shape() != columns_->grid().shape()) {
    throw Error(Fault::bad_input,
                fmt::format("the rows lie on a {} grid, but the columns on a {} grid",
                            to_string(grid().shape()), to_string(columns_->grid().shape())));
  }
  if (entries.symmetry != Symmetry::general && rows_ != columns_) {
    throw Error(Fault::bad_input, "symmetric entries need one distribution for both sides");
  }
  require_sound(entries);
  assemble(entries, options, entries.context.threads());
}

template <class T>
void Matrix<T>::assemble(const Entries& entries, const MatrixOptions& options, int threads) {
  // Complex values have no meaning in a real matrix, which keeps just their pattern.
  has_values_ = std::holds_alternative<Buffer<double>>(entries.values) ||
                std::holds_alternative<Buffer<std::int64_t>>(entries.values);
  if (has_values_) {
    block_ = detail::assemble_block<T>(entries, *rows_, *columns_, options, threads);
  } else {
    block_.pattern =
        detail::assemble_block<detail::NoValue>(entries, *rows_, *columns_, options, threads)
            .pattern;
  }
  entries_ = grid().world().sum(static_cast<Index>(block_.pattern.entries()));
}

template <class T>
double Matrix<T>::imbalance() const {
  if (entries_ == 0) return 0;
  const double mean = static_cast<double>(entries_) / grid().world().size();
  return grid().world().max(std::abs(static_cast<double>(block_.pattern.entries()) / mean - 1));
}

template <class T>
Entries Matrix<T>::local_entries() const {
  const Context& context = grid().context();
  const detail::Pattern& pattern = block_.pattern;
  const detail::Pattern by_column = context.world().together(
      [&] { return transposed(pattern, pattern.entries() + 1, context.threads()); });
  const Buffer<Index> rows = meet_owners(pattern, grid().along_row(), *rows_, context.threads());
  const Buffer<Index> columns =
      meet_owners(by_column, grid().along_column(), *columns_, context.threads());

  Entries entries{context, this->rows(), this->columns()};
  context.world().together([&] {
    entries.tuples = Buffer<Tuple>(pattern.entries());
    Tuple* next = entries.tuples.data();
    for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
      for (const LocalIndex column : pattern.row_at(slot)) {
        *next++ = Tuple(rows[slot], columns[by_column.stored.slot(column)]);
      }
    }
    if (!has_values_) return;
    T* value = entries.values.emplace<Buffer<T>>(pattern.entries()).data();
    for (const Buffer<T>& part : block_.values) value = std::copy(part.begin(), part.end(), value);
  });
  return entries;
}

template class Matrix<double>;

}  // namespace skerry
