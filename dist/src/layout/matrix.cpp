#include <fmt/format.h>

#include <cmath>

#include "algebra/blocks.hpp"
#include "layout/assembly.hpp"
#include "layout/entry_values.hpp"
#include "layout/placement.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

std::shared_ptr<MatrixData> assembled(MatrixData matrix, const Entries& entries) {
  if (matrix.options.values) require_convertible(entries, matrix.type);
  matrix.made_symmetric = entries.symmetry == Symmetry::symmetric;
  matrix.set_block(assemble_block(entries, matrix));
  return std::make_shared<MatrixData>(std::move(matrix));
}

std::size_t shard_bytes(const MatrixData& matrix) {
  return matrix.options.shard_bytes.value_or(matrix.grid().device_info().largest_allocation / 2);
}

// Equal values hash alike, and so do all NaNs.
template <class T>
std::uint64_t hash_of(T value) {
  if constexpr (std::is_same_v<T, Complex>) {
    return mix(hash_of(value.real())) ^ hash_of(value.imag());
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<std::uint64_t>(value);
  } else {
    return std::isnan(value) ? 1 : value == 0 ? 0 : std::bit_cast<std::uint64_t>(double{value});
  }
}

}  // namespace

std::shared_ptr<MatrixData> make_matrix(Type type, const Entries& entries, const Plan& plan,
                                        MatrixOptions options) {
  const Grid grid(entries.context, plan);
  require_sound(entries);
  MatrixData matrix{type, {}, {}, options};
  if (entries.rows == entries.columns) {
    matrix.rows = matrix.columns = place(grid, entries, Ends::both);
  } else {
    matrix.rows = place(grid, entries, Ends::rows);
    matrix.columns = place(grid, entries, Ends::columns);
    if (options.transposed) std::swap(matrix.rows, matrix.columns);
  }
  return assembled(std::move(matrix), entries);
}

std::shared_ptr<MatrixData> make_matrix(Type type, const Entries& entries,
                                        std::shared_ptr<const Distribution> rows,
                                        std::shared_ptr<const Distribution> columns,
                                        MatrixOptions options) {
  require(rows && columns, "a matrix needs a distribution for each side");
  MatrixData matrix{type, std::move(rows), std::move(columns), options};
  if (!matrix.grid().is_like(matrix.columns->grid())) {
    throw Error(
        Fault::bad_input,
        fmt::format("the rows lie on {}, but the columns on {}", matrix.grid().description(),
                    matrix.columns->grid().description_after(matrix.grid())));
  }
  require_fit(entries, matrix);
  return assembled(std::move(matrix), entries);
}

std::size_t MatrixData::shard_limit() const {
  return options.values ? panel_limit() : shard_bytes(*this) / sizeof(LocalIndex);
}

std::size_t MatrixData::panel_limit() const {
  return std::min<std::size_t>(shard_bytes(*this) / std::max(bytes_of(type), sizeof(LocalIndex)),
                               std::numeric_limits<std::int32_t>::max());
}

void MatrixData::set_block(Block<std::byte> own) {
  block = std::move(own);
  entries = grid().world().sum(static_cast<Index>(block.pattern.entries()));
}

double MatrixData::imbalance() const {
  if (entries == 0) return 0;
  const double mean = static_cast<double>(entries) / grid().world().size();
  return grid().world().max(std::abs(static_cast<double>(block.pattern.entries()) / mean - 1));
}

// The entries and their mirror images are hashed into two sums, which needs no exchange of them. An
// unsymmetric matrix passes once in 2^64.
bool MatrixData::is_symmetric() const {
  if (made_symmetric) return true;
  if (rows->size() != columns->size()) return false;
  const Entries all = local_entries();
  std::uint64_t difference = 0;
  const auto add_entries = [&]<class Kind>(const Kind& values) {
    for (std::size_t i = 0; i < all.tuples.size(); ++i) {
      std::uint64_t value = 0;
      if constexpr (!std::is_same_v<Kind, std::monostate>) value = hash_of(values[i]);
      const auto hash = [&](Index a, Index b) {
        return mix(mix(mix(to_size(a) + 1) + to_size(b)) + value);
      };
      difference += hash(all.tuples[i].row(), all.tuples[i].column()) -
                    hash(all.tuples[i].column(), all.tuples[i].row());
    }
  };
  std::visit(add_entries, all.values);
  return grid().world().sum(difference) == 0;
}

Entries MatrixData::local_entries() const {
  const Context& context = grid().context();
  const Pattern& pattern = block.pattern;
  const int threads = grid().threads();
  const Numbering used =
      context.world().together([&] { return number_used(pattern, nullptr, threads).second; });
  const Buffer<Index> row_indices = global_rows(*this);
  const Buffer<Index> column_indices = global_columns(*this, used);

  const std::size_t value_bytes = options.values ? std::max(bytes_of(type), sizeof(double)) : 0;
  context.require_memory(static_cast<double>(pattern.entries() * (sizeof(Tuple) + value_bytes)),
                         "listing the entries");
  Entries result{context, rows->size(), columns->size()};
  context.world().together([&] {
    result.tuples = Buffer<Tuple>(pattern.entries());
    Tuple* next = result.tuples.data();
    for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot) {
      for (const LocalIndex column : pattern.row_at(slot)) {
        *next++ = Tuple(row_indices[slot], column_indices[used(column)]);
      }
    }
    if (!options.values) return;
    with_type(type, [&]<class T>(T) {
      Stored<T>* value = result.values.emplace<Buffer<Stored<T>>>(pattern.entries()).data();
      for (const Buffer<std::byte>& part : block.values)
        value = std::copy_n(as<T>(part.data()), part.size() / sizeof(T), value);
    });
  });
  return result;
}

}  // namespace skerry::detail
