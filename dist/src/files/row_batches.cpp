#include "files/row_batches.hpp"

#include <fmt/format.h>

#include "algebra/blocks.hpp"
#include "files/matrix_market_output.hpp"
#include "skerry/detail/arithmetic.hpp"
#include "skerry/matrix.hpp"
#include "skerry/text.hpp"

namespace skerry::detail {
namespace {

// Values may be as short as one digit.
double least_bytes(double entries, Index rows, Index columns, const Output& output) {
  const double digits = std::floor(std::log10(static_cast<double>(std::min(rows, columns) + 1)));
  return entries * (output.is_packed ? 1 : 2 * digits + 4);
}

// The entries of some rows, unless those take too much memory and could be fewer.
std::optional<std::size_t> entries_in(const MakeRows& make, Index first, Index end,
                                      std::size_t most) {
  if (end - first <= 1) return make(first, end, std::numeric_limits<std::size_t>::max()).entries;
  try {
    const std::size_t entries = to_size(make(first, end, most).entries);
    if (entries <= most) return entries;
  } catch (const Error& error) {
    if (error.fault() != Fault::resources) throw;
  }
  return std::nullopt;
}

}  // namespace

Index write_in_batches(const Context& context, Index rows, Index columns, double entries,
                       const MakeRows& make, const std::string& path) {
  const Output destination = output_named(context, path, OutputKind::matrix_market);
  require_disk(context, destination, least_bytes(entries, rows, columns, destination),
               fmt::format("about {:.3g} entries", entries));
  // One rank may get a whole batch to sort.
  constexpr std::size_t bytes_per_entry = 256;
  const std::size_t most = std::clamp<std::size_t>(
      context.world().min(context.free_memory()) / bytes_per_entry, 1 << 10, 1 << 23);
  const auto rows_for = [&](Index known_rows, double known_entries) {
    const double share = 0.7 * static_cast<double>(most) / std::max(known_entries, 1.0);
    return std::max<Index>(
        static_cast<Index>(static_cast<double>(known_rows) * std::min(share, 4.0)), 1);
  };

  std::vector<Index> starts{0};
  std::size_t total = 0;
  for (Index count = rows_for(rows, entries); starts.back() < rows || starts.size() == 1;) {
    context.progress("counting",
                     static_cast<double>(starts.back()) / static_cast<double>(rows + 1));
    count = std::min(count, rows - starts.back());
    const auto found = entries_in(make, starts.back(), starts.back() + count, most);
    if (found) starts.push_back(starts.back() + count);
    total += found.value_or(0);
    count = found ? rows_for(count, static_cast<double>(*found)) : count / 2;
  }

  TextOutput output(context, destination);
  for (std::size_t batch = 0; batch + 1 < starts.size(); ++batch) {
    context.progress("writing", static_cast<double>(batch) / static_cast<double>(starts.size()));
    const Entries some =
        sorted(make(starts[batch], starts[batch + 1], std::numeric_limits<std::size_t>::max())
                   .local_entries());
    if (batch == 0) append_coordinate_head(some, total, output);
    append_coordinates(some, output);
  }
  output.commit();
  return static_cast<Index>(total);
}

void write_matrix(const MatrixData& matrix, const std::string& path) {
  const Buffer<Index> rows = global_rows(matrix);
  const auto make = [&](Index first, Index end, std::size_t room) {
    return rows_between(matrix, rows, first, end, room);
  };
  write_in_batches(matrix.grid().context(), matrix.rows->size(), matrix.columns->size(),
                   static_cast<double>(matrix.entries), make, path);
}

}  // namespace skerry::detail
