#include <fmt/format.h>

#include <cmath>

#include "algebra/blocks.hpp"
#include "layout/arrangement.hpp"
#include "layout/assembly.hpp"
#include "layout/entry_values.hpp"
#include "layout/placement.hpp"
#include "layout/sound_entries.hpp"
#include "skerry/detail/device.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/require.hpp"

namespace skerry::detail {
namespace {

std::shared_ptr<MatrixData> assembled(MatrixData matrix, const Entries& entries,
                                      DeviceTuples on_device = {}) {
  if (matrix.options.values) require_convertible(entries, matrix.type);
  matrix.made_symmetric = entries.symmetry == Symmetry::symmetric;
  matrix.set_block(assemble_block(entries, matrix, std::move(on_device)));
  return std::make_shared<MatrixData>(std::move(matrix));
}

// The host puts entries that keep to their neighbourhood in place as fast as it could send them.
bool is_worth_a_device(const Grid& grid, const Entries& entries, const MatrixOptions& options) {
  return DeviceTuples::builds_sooner(grid, entries.tuples.size(),
                                     std::max(entries.rows, entries.columns)) &&
         (grid.plan().order != Order::natural || grid.plan().limits.always_builds ||
          arrangement_of(entries, options.transposed) == Arrangement::scattered);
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
  DeviceTuples on_device =
      is_worth_a_device(grid, entries, options) ? DeviceTuples(grid, entries) : DeviceTuples();
  require_sound(entries, on_device.attempt(std::mem_fn(&TupleKernels::greatest)));
  MatrixData matrix{type, {}, {}, options};
  if (entries.rows == entries.columns) {
    matrix.rows = matrix.columns = place(grid, entries, Ends::both, on_device);
  } else {
    matrix.rows = place(grid, entries, Ends::rows, on_device);
    matrix.columns = place(grid, entries, Ends::columns, on_device);
    if (options.transposed) std::swap(matrix.rows, matrix.columns);
  }
  return assembled(std::move(matrix), entries, std::move(on_device));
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

bool MatrixData::is_whole_on_device(std::size_t limit) const {
  return grid().world().size() == 1 && grid().device().whole_kernels() != nullptr &&
         local->shape().shards <= 1 && to_size(entries) < limit;
}

void MatrixData::set_block(Block<std::byte> own) {
  set_block(std::make_shared<LocalMatrix>(type, std::move(own)));
}

void MatrixData::set_block(SharedBlock own) {
  local = std::move(own);
  entries = grid().world().sum(static_cast<Index>(local->shape().entries));
}

double MatrixData::imbalance() const {
  if (entries == 0) return 0;
  const double mean = static_cast<double>(entries) / grid().world().size();
  return grid().world().max(std::abs(static_cast<double>(local->shape().entries) / mean - 1));
}

// Each entry adds a hash that its mirror image takes away, which needs no exchange of them. An
// unsymmetric matrix passes about once in 2^60.
bool MatrixData::is_symmetric() const {
  if (made_symmetric) return true;
  if (rows->size() != columns->size()) return false;
  const Pattern& pattern = block().pattern;
  const Numbering used = number_columns(*this);
  const Buffer<Index> row_indices = global_rows(*this);
  const Buffer<Index> column_indices = global_columns(*this, used);
  const auto keys_of = [](Index index) {
    const std::uint64_t key = mix(to_size(index) + 1);
    return std::pair(key, (key ^ key >> 29) * 0x9e3779b97f4a7c15);
  };
  std::atomic<std::uint64_t> difference = 0;
  with_type(type, [&]<class T>(T) {
    const auto add_rows = [&](std::size_t begin, std::size_t end) {
      std::uint64_t sum = 0;
      for (auto slot = static_cast<LocalIndex>(begin); slot < end; ++slot) {
        const BlockRow row = row_at(*this, slot);
        const auto [a, b] = keys_of(row_indices[slot]);
        for (std::size_t at = 0; at < row.columns.size(); ++at) {
          const auto [c, d] = keys_of(column_indices[used(row.columns[at])]);
          const std::uint64_t value = options.values ? mix(hash_of(as<T>(row.values)[at])) : 0;
          sum += (a * d - b * c) * (value | 1);
        }
      }
      difference += sum;
    };
    parallel_chunks(grid().threads(), pattern.stored.size(), 4096, add_rows);
  });
  return grid().world().sum(difference.load()) == 0;
}

Entries MatrixData::local_entries() const {
  const Context& context = grid().context();
  const Pattern& pattern = block().pattern;
  const Numbering used = number_columns(*this);
  const Buffer<Index> row_indices = global_rows(*this);
  const Buffer<Index> column_indices = global_columns(*this, used);

  const std::size_t value_bytes = options.values ? std::max(bytes_of(type), sizeof(double)) : 0;
  context.require_memory(static_cast<double>(pattern.entries() * (sizeof(Tuple) + value_bytes)),
                         "listing the entries");
  Entries result{context, rows->size(), columns->size()};
  context.world().together([&] {
    result.tuples = Buffer<Tuple>(pattern.entries());
    parallel_chunks(
        grid().threads(), pattern.stored.size(), 4096, [&](std::size_t begin, std::size_t end) {
          Tuple* next = &result.tuples[pattern.entries_before(static_cast<LocalIndex>(begin))];
          for (auto slot = static_cast<LocalIndex>(begin); slot < end; ++slot) {
            for (const LocalIndex column : pattern.row_at(slot))
              *next++ = Tuple(row_indices[slot], column_indices[used(column)]);
          }
        });
    grid().device().wait();
    if (!options.values) return;
    with_type(type, [&]<class T>(T) {
      Stored<T>* value = result.values.emplace<Buffer<Stored<T>>>(pattern.entries()).data();
      for (const Buffer<std::byte>& part : block().values)
        value = std::copy_n(as<T>(part.data()), part.size() / sizeof(T), value);
    });
  });
  return result;
}

Buffer<std::byte> MatrixData::local_values() const {
  const std::size_t count = local->shape().entries;
  grid().context().require_memory(static_cast<double>(count * bytes_of(type)),
                                  "listing the values");
  return grid().world().together([&] {
    Buffer<std::byte> values(count * bytes_of(type));
    if (!options.values) copy_values({}, {0, count}, type, values.data());
    std::byte* next = values.data();
    for (const Buffer<std::byte>& part : block().values) next = std::ranges::copy(part, next).out;
    grid().device().wait();
    return values;
  });
}

}  // namespace skerry::detail
