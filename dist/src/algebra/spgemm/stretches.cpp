#include "algebra/spgemm/stretches.hpp"

#include <numeric>

#include "communication/transfers.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {

Stretches::Stretches(const MatrixData& matrix, AddressOf address)
    : threads_(matrix.grid().threads()), bytes_(bytes_of(matrix.type)) {
  exchange(matrix, address);
  matrix.grid().world().together([&] { group_by_row(matrix.block().pattern.rows); });
}

void Stretches::exchange(const MatrixData& matrix, AddressOf address) {
  const Grid& grid = matrix.grid();
  const Communicator& ranks = grid.along_row();
  const Pattern& pattern = matrix.block().pattern;
  // These count in the first pass, and in the second say where the next ones go.
  std::vector<std::size_t> stretches(to_size(ranks.size()));
  std::vector<std::size_t> entries(stretches.size());
  const auto for_each_entry = [&](auto visit) {
    std::vector last_slots(stretches.size(), pattern.stored.size());
    pattern.stored.for_each([&](LocalIndex index, LocalIndex slot) {
      const BlockRow row = row_at(matrix, slot);
      for (std::size_t at = 0; at < row.columns.size(); ++at) {
        const Address to = address(index, row.columns[at]);
        stretches[to.rank] += std::exchange(last_slots[to.rank], slot) != slot;
        visit(to, index, row, at);
        ++entries[to.rank];
      }
    });
  };
  for_each_entry([](auto...) {});
  const std::vector<Extent> lists_sent = Communicator::back_to_back(stretches);
  const std::vector<Extent> sent = Communicator::back_to_back(entries);
  const std::vector<Extent> lists_received = ranks.announce(lists_sent);
  const std::vector<Extent> received = ranks.announce(sent);
  grid.context().require_memory(static_cast<double>((sent.back().end() + received.back().end()) *
                                                    (bytes_ + sizeof(LocalIndex))),
                                "the layers of the product");
  const auto room_for = [&](const std::vector<Extent>& lists, const std::vector<Extent>& parts) {
    return grid.world().together([&] {
      return Parcel{Buffer<Stretch>(lists.back().end()), Buffer<LocalIndex>(parts.back().end()),
                    Buffer<std::byte>(parts.back().end() * bytes_)};
    });
  };
  Parcel outgoing = room_for(lists_sent, sent);
  arrived_ = room_for(lists_received, received);

  std::ranges::transform(lists_sent, stretches.begin(), &Extent::offset);
  std::ranges::transform(sent, entries.begin(), &Extent::offset);
  with_type(matrix.type, [&]<class T>(T) {
    for_each_entry([&](Address to, LocalIndex index, const BlockRow& row, std::size_t at) {
      Stretch& stretch = outgoing.list[stretches[to.rank] - 1];
      stretch = {index, stretch.length + 1};
      outgoing.columns[entries[to.rank]] = to.column;
      as<T>(outgoing.values.data())[entries[to.rank]] =
          row.values != nullptr ? as<T>(row.values)[at] : T(1);
    });
  });
  ranks.all_to_all(outgoing.list.data(), lists_sent, arrived_.list.data(), lists_received);
  ranks.all_to_all(outgoing.columns.data(), sent, arrived_.columns.data(), received);
  ranks.all_to_all(outgoing.values.data(), in_bytes(sent, bytes_), arrived_.values.data(),
                   in_bytes(received, bytes_));
}

void Stretches::group_by_row(const Axis& axis) {
  Buffer<Word> members(axis.words());
  for (const Stretch stretch : arrived_.list) set_bit(members.data(), stretch.row);
  const IndexSet rows(std::move(members));
  rows_ = rows.list();
  lengths_ = Buffer<LocalIndex>(rows_.size());
  // Counted two places on, so that filling in leaves each row's start.
  starts_ = Buffer<std::size_t>(rows_.size() + 2);
  for (const auto [row, length] : arrived_.list) {
    ++starts_[rows.slot(row) + 2];
    lengths_[rows.slot(row)] += length;
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  by_row_ = Buffer<Extent>(arrived_.list.size());
  std::size_t first = 0;
  for (const auto [row, length] : arrived_.list)
    by_row_[starts_[rows.slot(row) + 1]++] = {std::exchange(first, first + length), length};
}

std::vector<Panel> Stretches::merged(LocalIndex width, std::size_t limit) const {
  std::vector<Panel> panels;
  for (const Extent range : ranges_within(lengths_, limit)) {
    Panel& panel = panels.emplace_back(Panel::with_room(
        range.offset, width, lengths().subspan(range.offset, range.count), bytes_));
    parallel_chunks(threads_, range.count, 1024, [&](std::size_t begin, std::size_t end) {
      std::vector<std::pair<LocalIndex, std::size_t>> entries;
      for (std::size_t i = begin; i < end; ++i) {
        entries.clear();
        for (std::size_t k = starts_[range.offset + i]; k < starts_[range.offset + i + 1]; ++k) {
          for (std::size_t at = by_row_[k].offset; at < by_row_[k].end(); ++at)
            entries.emplace_back(arrived_.columns[at], at);
        }
        std::ranges::sort(entries);
        std::size_t to = panel.offsets[i];
        for (const auto& [column, at] : entries) {
          panel.own_columns[to] = column;
          std::copy_n(&arrived_.values[at * bytes_], bytes_, &panel.own_values[to++ * bytes_]);
        }
      }
    });
  }
  return panels;
}

std::pair<Panel, Panel> Stretches::stacked(Extent range, LocalIndex width) const {
  const std::size_t first = starts_[range.offset];
  Buffer<LocalIndex> lengths(starts_[range.end()] - first);
  for (std::size_t k = 0; k < lengths.size(); ++k)
    lengths[k] = static_cast<LocalIndex>(by_row_[first + k].count);
  Panel stack = Panel::with_room(0, width, lengths, bytes_);
  parallel_for(threads_, lengths.size(), [&](std::size_t k) {
    const auto [from, count] = by_row_[first + k];
    std::copy_n(&arrived_.columns[from], count, &stack.own_columns[stack.offsets[k]]);
    std::copy_n(&arrived_.values[from * bytes_], count * bytes_,
                &stack.own_values[stack.offsets[k] * bytes_]);
  });

  Panel ones = Panel::empty({0, range.count}, static_cast<LocalIndex>(lengths.size()));
  ones.make_room(lengths.size(), 0);
  for (std::size_t i = 0; i <= range.count; ++i)
    ones.offsets[i] = static_cast<LocalIndex>(starts_[range.offset + i] - first);
  std::iota(ones.own_columns.begin(), ones.own_columns.end(), LocalIndex{0});
  return {std::move(ones), std::move(stack)};
}

}  // namespace skerry::detail
