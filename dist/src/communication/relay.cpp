#include "skerry/detail/relay.hpp"

#include <algorithm>
#include <vector>

#include "communication/transfers.hpp"
#include "skerry/buffer.hpp"
#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {
namespace {

// A table of byte counts whose parts lie back to back, one row after the other.
struct Table {
  std::size_t rows;
  std::size_t columns;
  std::vector<std::size_t> counts;

  // Where each row lies, in bytes of the parts.
  std::vector<Extent> row_extents() const {
    std::vector<std::size_t> sums(rows);
    for (std::size_t i = 0; i < counts.size(); ++i) sums[i / columns] += counts[i];
    return Communicator::back_to_back(sums);
  }
};

// Copies the parts from `from` to `to` column by column, and returns their new table.
Table transpose(const Table& table, const std::byte* from, std::byte* to) {
  const std::vector<Extent> parts = Communicator::back_to_back(table.counts);
  Table result{table.columns, table.rows, {}};
  for (std::size_t column = 0; column < table.columns; ++column) {
    for (std::size_t i = column; i < parts.size(); i += table.columns) {
      to = std::copy_n(from + parts[i].offset, parts[i].count, to);
      result.counts.push_back(parts[i].count);
    }
  }
  return result;
}

// An all-to-all among the ranks first, first + stride, ...
void exchange_among(const Communicator& ranks, int first, int stride, const void* outgoing,
                    std::span<const Extent> sent, void* incoming,
                    std::span<const Extent> received) {
  Transfers transfers(ranks);
  for (std::size_t i = 0; i < sent.size(); ++i) {
    const int rank = first + stride * static_cast<int>(i);
    transfers.receive(rank,
                      {static_cast<std::byte*>(incoming) + received[i].offset, received[i].count});
    transfers.send(rank, {static_cast<const std::byte*>(outgoing) + sent[i].offset, sent[i].count});
  }
  transfers.wait();
}

Table table_of(std::span<const Extent> parts, int width) {
  Table table{parts.size() / to_size(width), to_size(width), {}};
  for (const Extent part : parts) table.counts.push_back(part.count);
  return table;
}

}  // namespace

int relay_width(const Communicator& ranks) {
  constexpr int least_width = 4;
  if (const int node = ranks.ranks_per_node(); node >= least_width && node < ranks.size())
    return node;
  int width = 1;
  for (int w = least_width; w * w <= ranks.size(); ++w) width = ranks.size() % w == 0 ? w : width;
  return width;
}

void relay_all_to_all(const Communicator& ranks, int width, const std::byte* outgoing,
                      std::span<const Extent> sent, std::byte* incoming,
                      std::span<const Extent> received) {
  const int column = ranks.rank() % width;
  const int row_start = ranks.rank() - column;
  auto packed = ranks.together([&] { return Buffer<std::byte>(sent.back().end()); });
  const Table by_column = transpose(table_of(sent, width), outgoing, packed.data());

  Table by_sender = by_column;
  const std::vector<Extent> counts = Communicator::back_to_back(
      std::vector(by_column.rows, by_column.columns * sizeof(std::size_t)));
  exchange_among(ranks, row_start, 1, by_column.counts.data(), counts, by_sender.counts.data(),
                 counts);
  const std::vector<Extent> held = by_sender.row_extents();
  const std::size_t bytes = held.back().end();
  auto transit = ranks.together([&] { return Buffer<std::byte>(2 * bytes); });
  exchange_among(ranks, row_start, 1, packed.data(), by_column.row_extents(), transit.data(), held);

  const Table by_row = transpose(by_sender, transit.data(), transit.data() + bytes);
  exchange_among(ranks, column, width, transit.data() + bytes, by_row.row_extents(), incoming,
                 table_of(received, width).row_extents());
}

void exchange_parts(const Communicator& ranks, const void* outgoing, std::span<const Extent> sent,
                    void* incoming, std::span<const Extent> received, std::size_t item_bytes) {
  constexpr std::size_t small_part = 4096;  // About what a network moves in the time of a message.
  const int width = relay_width(ranks);
  const bool saves_messages = 4 * (width + ranks.size() / width) <= ranks.size();

  const auto* from = static_cast<const std::byte*>(outgoing);
  auto* to = static_cast<std::byte*>(incoming);
  const std::vector<Extent> out = in_bytes(sent, item_bytes);
  const std::vector<Extent> in = in_bytes(received, item_bytes);
  if (saves_messages && ranks.max(out.back().end()) <= small_part * sent.size()) {
    return relay_all_to_all(ranks, width, from, out, to, in);
  }
  ranks.all_to_all(from, out, to, in);
}

}  // namespace skerry::detail
