#include "algebra/spgemm/stages.hpp"

#include <numeric>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

// A block with its stored rows alone or with all. Several shards, which threads leave in a product,
// are copied together.
Panel view_of(const MatrixData& matrix, bool all_rows, bool with_values) {
  const Pattern& pattern = matrix.block().pattern;
  const std::vector<Shard>& shards = pattern.shards;
  Panel panel = Panel::empty({0, all_rows ? pattern.rows.size() : pattern.stored.size()},
                             pattern.columns.cyclic_size());
  for (LocalIndex row = 0, slot = 0; row + 1 < panel.offsets.size(); ++row) {
    const bool is_stored = !all_rows || pattern.stored.contains(row);
    panel.offsets[row + 1] =
        panel.offsets[row] + static_cast<LocalIndex>(is_stored ? pattern.row_at(slot++).size() : 0);
  }
  const std::size_t bytes = with_values ? bytes_of(matrix.type) : 0;
  const bool has_values = with_values && matrix.options.values;
  if (shards.size() == 1) {
    panel.columns = shards.front().columns.data();
    if (has_values) panel.values = matrix.block().values.front().data();
  } else {
    panel.make_room(pattern.entries(), has_values ? bytes : 0);
    std::vector<std::size_t> starts{0};
    for (const Shard& shard : shards) starts.push_back(starts.back() + shard.columns.size());
    parallel_tasks(matrix.grid().threads(), shards.size(), [&](std::size_t i) {
      std::ranges::copy(shards[i].columns, panel.own_columns.data() + starts[i]);
      if (has_values)
        std::ranges::copy(matrix.block().values[i], panel.own_values.data() + starts[i] * bytes);
    });
  }
  if (with_values && !has_values) {
    panel.own_values = Buffer<std::byte>(pattern.entries() * bytes);
    copy_values({}, {0, pattern.entries()}, matrix.type, panel.own_values.data());
    panel.values = panel.own_values.data();
  }
  return panel;
}

// All of so many items for one rank.
std::vector<Extent> only_for(const Communicator& ranks, int rank, std::size_t count) {
  std::vector<Extent> parts(to_size(ranks.size()));
  parts[to_size(rank)].count = count;
  return parts;
}

std::vector<Extent> sums_over(const std::vector<LocalIndex>& lengths,
                              std::span<const Extent> parts) {
  std::vector<std::size_t> sums;
  for (const Extent part : parts) {
    sums.push_back(
        std::accumulate(lengths.data() + part.offset, lengths.data() + part.end(), std::size_t{0}));
  }
  return Communicator::back_to_back(sums);
}

}  // namespace

// A device holds two operands, a mask and a result at once.
std::size_t panel_limit_for(const MatrixData& a, const MatrixData& b) {
  const std::size_t limit = std::min(a.panel_limit(), b.panel_limit());
  if (a.grid().plan().device.kind == DeviceKind::cpu) return limit;
  return std::min(limit,
                  a.grid().device_info().memory / (6 * (bytes_of(a.type) + sizeof(LocalIndex))));
}

std::span<const LocalIndex> row_or_none(const Pattern& pattern, LocalIndex row) {
  if (!pattern.stored.contains(row)) return {};
  return pattern.row_at(pattern.stored.slot(row));
}

Panel structure_in(const Pattern& pattern, std::span<const LocalIndex> rows, std::size_t first_row,
                   int threads) {
  const auto row = [&](std::size_t i) { return row_or_none(pattern, rows[i]); };
  Panel panel = Panel::empty({first_row, rows.size()}, pattern.columns.cyclic_size());
  const LocalIndex* first = nullptr;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto columns = row(i);
    if (first == nullptr) first = columns.data();
    panel.offsets[i + 1] = panel.offsets[i] + static_cast<LocalIndex>(columns.size());
  }
  for (const Shard& shard : pattern.shards) {
    if (pattern.columns.pieces > 1 || shard.columns.data() != first ||
        shard.columns.size() != panel.rows().entries() || rows.back() >= shard.end_row)
      continue;
    panel.columns = first;
    return panel;
  }
  panel.make_room(panel.rows().entries(), 0);
  parallel_for(threads, rows.size(), [&](std::size_t i) {
    std::ranges::transform(row(i), &panel.own_columns[panel.offsets[i]],
                           [&](LocalIndex column) { return pattern.columns.cyclic_index(column); });
  });
  return panel;
}

Stages::Stages(const MatrixData& a, const MatrixData& b, bool with_values, double allowance,
               Scope scope)
    : a_(a),
      b_(b),
      bytes_(with_values ? bytes_of(a.type) : 0),
      limit_(panel_limit_for(a, b)),
      grid_columns_(scope == Scope::layer ? 1 : grid_.shape().columns) {
  const Communicator& world = grid_.world();
  const auto is_one_panel = [&](const MatrixData& matrix) {
    return !matrix.block().pattern.shards.empty() && to_size(matrix.entries) < limit_;
  };
  if (world.size() == 1 && is_one_panel(a) && is_one_panel(b)) {
    const auto copied = [](const MatrixData& matrix) {
      return matrix.block().pattern.shards.size() > 1 ? static_cast<double>(matrix.entries) : 0;
    };
    grid_.context().require_memory(
        (copied(a) + copied(b)) * static_cast<double>(bytes_ + sizeof(LocalIndex)),
        "the factors of the product");
    world.together([&] {
      whole_.emplace(view_of(a, false, with_values), view_of(b, true, with_values));
      row_list_ = rows().list();
    });
    return;
  }
  grid_.context().require_memory(
      static_cast<double>(a.block().pattern.entries() * (bytes_ + sizeof(LocalIndex))),
      "the stages of the product");
  unite_rows();
  const Numbering used = world.together([&] {
    row_list_ = rows().list();
    return number_used(a.block().pattern, nullptr, grid_.threads()).second;
  });
  const std::vector<int> group_of = group_pieces(used, allowance);
  world.together([&] { pack(used, group_of); });
}

Stages::Items Stages::room_for(std::size_t entries) const {
  return {Buffer<LocalIndex>(entries), Buffer<std::byte>(entries * bytes_)};
}

void Stages::unite_rows() {
  const Communicator& ranks = grid_.along_row();
  if (grid_columns_ == 1) return;
  const Buffer<Word>& own = a_.block().pattern.stored.members();
  const auto copy = [&] { return Buffer<Word>(std::span<const Word>(own)); };
  Buffer<Word> united = grid_.world().together(copy);
  Buffer<Word> arrived = grid_.world().together(copy);
  for (int step = 1; step < ranks.size(); ++step) {
    ranks.rotate<Word>(united, arrived);
    for (std::size_t word = 0; word < united.size(); ++word) united[word] |= arrived[word];
  }
  grid_.world().together([&] { united_rows_.emplace(std::move(united)); });
}

// The group of each piece of A's columns. Groups go by how many grid rows away a piece is, so all
// ranks have as many.
std::vector<int> Stages::group_pieces(const Numbering& used, double allowance) const {
  const Communicator& world = grid_.world();
  const int height = grid_.shape().rows;
  const auto piece_at = [&, own = grid_.along_column().rank(), count = height](int distance) {
    return (own + distance) % count;
  };
  std::vector<std::size_t> needed(to_size(height));
  for (int distance = 0; distance < height; ++distance)
    needed[to_size(distance)] =
        used.numbers_in(a_.block().pattern.columns, piece_at(distance)).count;
  world.sum_each(std::span(needed));

  const double ranks = world.size();
  const double row_length = static_cast<double>(b_.entries) / grid_columns_ /
                            std::max(static_cast<double>(world.sum(b_.rows->active_places())), 1.0);
  const double affordable = static_cast<double>(world.min(grid_.context().free_memory())) /
                            static_cast<double>(8 * (bytes_ + sizeof(LocalIndex)));
  const double most = std::min(
      std::max(allowance, static_cast<double>(a_.entries + b_.entries) / ranks), affordable);
  std::vector<int> group_of(to_size(height));
  int group = 0;
  double entries = 0;
  for (int distance = 0; distance < height; ++distance) {
    const double more = row_length * static_cast<double>(needed[to_size(distance)]) / ranks;
    if (distance > 0 && entries + more > most) {
      ++group;
      entries = 0;
    }
    entries += more;
    group_of[to_size(piece_at(distance))] = group;
  }
  return group_of;
}

void Stages::pack(const Numbering& used, const std::vector<int>& group_of) {
  const Pattern& pattern = a_.block().pattern;
  const auto group_at = [&](LocalIndex column) {
    return to_size(group_of[pattern.columns.piece_of(column)]);
  };
  packets_.resize(to_size(std::ranges::max(group_of)) + 1);
  Buffer<LocalIndex> numbers = used.indices();
  for (LocalIndex& column : numbers) {
    std::vector<LocalIndex>& inner = packets_[group_at(column)].inner;
    inner.push_back(std::exchange(column, static_cast<LocalIndex>(inner.size())));
  }
  std::vector<std::size_t> counts(packets_.size());
  for (const Shard& shard : pattern.shards) {
    for (const LocalIndex column : shard.columns) ++counts[group_at(column)];
  }
  for (std::size_t group = 0; group < counts.size(); ++group)
    packets_[group].items = room_for(std::exchange(counts[group], 0));
  pattern.stored.for_each([&](LocalIndex index, LocalIndex slot) {
    const BlockRow row = row_at(a_, slot);
    const LocalIndex number = rows().slot(index);
    for (std::size_t i = 0; i < row.columns.size(); ++i) {
      Packet& packet = packets_[group_at(row.columns[i])];
      const std::size_t to = counts[group_at(row.columns[i])]++;
      if (packet.rows.empty() || packet.rows.back().row != number)
        packet.rows.push_back({number, 0});
      ++packet.rows.back().length;
      packet.items.columns[to] = numbers[used(row.columns[i])];
      if (bytes_ > 0) copy_values(row, {i, 1}, a_.type, &packet.items.values[to * bytes_]);
    }
  });
}

// Brings the lists at once, and makes room for the entries.
void Stages::fetch_a(const Packet& packet, int shift, Stage& stage) {
  const Communicator& ranks = grid_.along_row();
  const std::array own{packet.rows.size(), packet.inner.size(), packet.items.columns.size()};
  const int from = (ranks.rank() + shift) % ranks.size();
  const int to = (ranks.rank() + ranks.size() - shift) % ranks.size();
  auto sizes = own;
  ranks.all_to_all(&own, only_for(ranks, to, 1), &sizes, only_for(ranks, from, 1));
  grid_.world().together([&] {
    stage.a = {std::vector<RowLength>(sizes[0]), std::vector<LocalIndex>(sizes[1]),
               room_for(sizes[2])};
  });
  ranks.all_to_all(packet.rows.data(), only_for(ranks, to, own[0]), stage.a.rows.data(),
                   only_for(ranks, from, sizes[0]));
  ranks.all_to_all(packet.inner.data(), only_for(ranks, to, own[1]), stage.a.inner.data(),
                   only_for(ranks, from, sizes[1]));
  fetch_b(from, stage);

  const auto sent = only_for(ranks, to, own[2]);
  const auto received = only_for(ranks, from, sizes[2]);
  along_row_.all_to_all(packet.items.columns.data(), sent, stage.a.items.columns.data(), received,
                        sizeof(LocalIndex));
  along_row_.all_to_all(packet.items.values.data(), sent, stage.a.items.values.data(), received,
                        bytes_);
}

// Asks for rows and hears their lengths, and then starts their entries on their way.
void Stages::fetch_b(int grid_column, Stage& stage) {
  const Communicator& ranks = grid_.along_column();
  const Communicator& world = grid_.world();
  const Pattern& pattern = b_.block().pattern;
  const Axis& inner = a_.block().pattern.columns;
  std::vector<std::size_t> counts(to_size(ranks.size()));
  for (LocalIndex& index : stage.a.inner) {
    ++counts[inner.piece_of(index)];
    index = pattern.rows.start(grid_column) + inner.place_of(index);
  }
  const std::vector<Extent> wanted = Communicator::back_to_back(counts);
  const std::vector<Extent> asked = ranks.announce(wanted);
  std::vector<LocalIndex> requests;
  std::vector<LocalIndex> lengths;
  std::vector<std::size_t> starts;
  world.together([&] {
    requests.resize(asked.back().end());
    lengths.resize(requests.size());
    starts.resize(requests.size());
    stage.b_lengths.resize(stage.a.inner.size());
  });
  ranks.all_to_all(stage.a.inner.data(), wanted, requests.data(), asked);
  parallel_for(grid_.threads(), requests.size(), [&](std::size_t i) {
    lengths[i] = static_cast<LocalIndex>(row_or_none(pattern, requests[i]).size());
  });
  ranks.all_to_all(lengths.data(), asked, stage.b_lengths.data(), wanted);

  const std::vector<Extent> sent = sums_over(lengths, asked);
  const std::vector<Extent> received = sums_over(stage.b_lengths, wanted);
  grid_.context().require_memory(static_cast<double>((sent.back().end() + received.back().end()) *
                                                     (bytes_ + sizeof(LocalIndex))),
                                 "a stage of the product");
  world.together([&] {
    stage.outgoing = room_for(sent.back().end());
    stage.b = room_for(received.back().end());
  });
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), std::size_t{0});
  parallel_chunks(grid_.threads(), requests.size(), 1024, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) {
      if (lengths[i] == 0) continue;
      const BlockRow row = row_at(b_, pattern.stored.slot(requests[i]));
      std::ranges::transform(
          row.columns, &stage.outgoing.columns[starts[i]],
          [&](LocalIndex column) { return pattern.columns.cyclic_index(column); });
      if (bytes_ > 0)
        copy_values(row, {0, lengths[i]}, b_.type, &stage.outgoing.values[starts[i] * bytes_]);
    }
  });
  along_column_.all_to_all(stage.outgoing.columns.data(), sent, stage.b.columns.data(), received,
                           sizeof(LocalIndex));
  along_column_.all_to_all(stage.outgoing.values.data(), sent, stage.b.values.data(), received,
                           bytes_);
}

// A stage that is too large for one panel is cut between its inner indices.
void Stages::use_in_parts(Stage& stage, const Use& use) const {
  const Items& items = stage.a.items;
  if (stage.b.columns.empty()) return;
  std::vector<LocalIndex> weights = stage.b_lengths;
  for (const LocalIndex inner : items.columns) ++weights[inner];
  const std::vector<Extent> parts = ranges_within(weights, limit_);

  std::size_t b_first = 0;
  for (const Extent part : parts) {
    const auto is_in_part = [&](LocalIndex inner) { return inner - part.offset < part.count; };
    Buffer<LocalIndex> lengths(rows().size());
    const LocalIndex* next = items.columns.data();
    for (const auto [row, length] : stage.a.rows) {
      lengths[row] = static_cast<LocalIndex>(std::count_if(next, next + length, is_in_part));
      next += length;
    }
    Panel a = Panel::with_room(0, static_cast<LocalIndex>(part.count), lengths, bytes_);
    Panel b = Panel::with_room(0, b_.block().pattern.columns.cyclic_size(),
                               {stage.b_lengths.data() + part.offset, part.count}, bytes_);
    if (parts.size() == 1) {
      a.columns = items.columns.data();
      b.columns = stage.b.columns.data();
      a.values = bytes_ > 0 ? items.values.data() : nullptr;
      b.values = bytes_ > 0 ? stage.b.values.data() : nullptr;
    } else {
      for (std::size_t at = 0, to = 0; at < items.columns.size(); ++at) {
        if (!is_in_part(items.columns[at])) continue;
        a.own_columns[to] = static_cast<LocalIndex>(items.columns[at] - part.offset);
        std::copy_n(&items.values[at * bytes_], bytes_, &a.own_values[to++ * bytes_]);
      }
      std::copy_n(&stage.b.columns[b_first], b.own_columns.size(), b.own_columns.data());
      std::copy_n(&stage.b.values[b_first * bytes_], b.own_values.size(), b.own_values.data());
      b_first += b.own_columns.size();
    }
    use(a, b);
  }
}

void Stages::for_each(const Use& use) {
  const Communicator& world = grid_.world();
  Trace& trace = grid_.context().trace();
  if (whole_) return world.together([&] { use(whole_->first, whole_->second); });

  const std::size_t count = packets_.size() * to_size(grid_columns_);
  Stage current;
  for (std::size_t number = 0; number <= count; ++number) {
    Stage next;
    if (number < count) {
      const Trace::Span span(trace, "request", Trace::Activity::communication);
      fetch_a(packets_[number % packets_.size()], static_cast<int>(number / packets_.size()), next);
    }
    // The transfers must end before their buffers do.
    std::exception_ptr failure;
    try {
      const Trace::Span span(trace, "stage", Trace::Activity::compute);
      use_in_parts(current, use);
    } catch (...) {
      failure = std::current_exception();
    }
    const Trace::Span span(trace, "wait", Trace::Activity::communication);
    along_row_.wait();
    along_column_.wait();
    world.together([&] {
      if (failure) std::rethrow_exception(failure);
    });
    next.outgoing = {};
    current = std::move(next);
  }
}

void Stages::nudge() {
  along_row_.nudge();
  along_column_.nudge();
}

std::vector<Extent> Stages::ranges_for(const Pattern& pattern) const {
  Buffer<LocalIndex> lengths(row_list_.size());
  parallel_for(grid_.threads(), lengths.size(), [&](std::size_t i) {
    lengths[i] = static_cast<LocalIndex>(row_or_none(pattern, row_list_[i]).size());
  });
  return ranges_within(lengths, limit_);
}

std::function<void(double)> progress_on(const Grid& grid, const char* task) {
  if (grid.world().size() > 1 || grid.plan().device.kind != DeviceKind::cpu) return {};
  return [context = grid.context(), task](double done) { context.progress(task, done); };
}

}  // namespace skerry::detail
