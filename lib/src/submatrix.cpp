#include "skerry/detail/submatrix.hpp"

#include <numeric>

#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

constexpr std::size_t rows_per_task = 1024;

// One shard's share of `extract`.
class Extraction {
 public:
  Extraction(const Pattern& pattern, const Region& region, const Region* excluded, int threads)
      : pattern_(pattern), region_(region), excluded_(excluded), threads_(threads) {}

  // The portion starts at `first_row`, and ends with its last entry or else with the submatrix.
  Portion portion_of(std::size_t number, LocalIndex first_row) const {
    const Shard& shard = pattern_.shards[number];
    if (is_whole_shard_) return whole(shard);
    const LocalIndex* rows = &stored_rows_[shard.first_slot];
    const Buffer<LocalIndex> lengths = count(shard);
    std::size_t used = lengths.size();
    while (used > 0 && lengths[used - 1] == 0) --used;
    const LocalIndex end_row = number + 1 == pattern_.shards.size() ? region_.rows.size()
                               : used == 0                          ? first_row
                                           : region_.rows(rows[used - 1]) + 1;

    Portion portion{first_row, region_.columns.size(), Buffer<LocalIndex>(end_row - first_row + 1)};
    portion.shard = number;
    for (std::size_t i = 0; i < used; ++i) {
      if (lengths[i] > 0) portion.offsets[region_.rows(rows[i]) - first_row + 1] = lengths[i];
    }
    std::partial_sum(portion.offsets.begin(), portion.offsets.end(), portion.offsets.begin());
    if (takes_all_as_it_is()) {
      portion.columns = shard.columns.data();
    } else {
      fill(shard, lengths, portion);
    }
    return portion;
  }

 private:
  // It lacks only the offsets of its empty rows.
  Portion whole(const Shard& shard) const {
    Portion portion{0, region_.columns.size(), Buffer<LocalIndex>(region_.rows.size() + 1),
                    shard.columns.data()};
    parallel_for(threads_, portion.offsets.size(), [&](std::size_t row) {
      portion.offsets[row] = row < shard.end_row
                                 ? shard.offsets[pattern_.stored.slot(static_cast<LocalIndex>(row))]
                                 : shard.offsets.end()[-1];
    });
    return portion;
  }

  bool takes_all_as_it_is() const {
    return pattern_.rows.pieces == 1 && pattern_.columns.pieces == 1 && excluded_ == nullptr &&
           region_.columns.is_by_place();
  }

  template <class Visit>
  void for_each_taken(const Shard& shard, std::size_t i, Visit&& visit) const {
    const LocalIndex row = stored_rows_[shard.first_slot + i];
    if (!region_.rows.contains(row)) return;
    const bool may_exclude = excluded_ != nullptr && excluded_->rows.contains(row);
    for (LocalIndex at = shard.offsets[i]; at < shard.offsets[i + 1]; ++at) {
      const LocalIndex column = shard.columns[at];
      if (may_exclude && excluded_->columns.contains(column)) continue;
      if (region_.columns.contains(column)) visit(column, at);
    }
  }

  Buffer<LocalIndex> count(const Shard& shard) const {
    Buffer<LocalIndex> lengths(shard.offsets.size() - 1);
    parallel_chunks(threads_, lengths.size(), rows_per_task,
                    [&](std::size_t begin, std::size_t end) {
                      for (std::size_t i = begin; i < end; ++i) {
                        if (takes_all_as_it_is()) {
                          lengths[i] = shard.offsets[i + 1] - shard.offsets[i];
                        } else {
                          for_each_taken(shard, i, [&](LocalIndex, LocalIndex) { ++lengths[i]; });
                        }
                      }
                    });
    return lengths;
  }

  void fill(const Shard& shard, const Buffer<LocalIndex>& lengths, Portion& portion) const {
    const std::size_t entries = portion.offsets.end()[-1];
    portion.own_columns = Buffer<LocalIndex>(entries);
    portion.sources = Buffer<LocalIndex>(entries);
    portion.columns = portion.own_columns.data();
    parallel_chunks(threads_, lengths.size(), rows_per_task,
                    [&](std::size_t begin, std::size_t end) {
                      std::vector<std::pair<LocalIndex, LocalIndex>> taken;
                      for (std::size_t i = begin; i < end; ++i) {
                        if (lengths[i] == 0) continue;
                        taken.clear();
                        for_each_taken(shard, i, [&](LocalIndex column, LocalIndex at) {
                          taken.emplace_back(region_.columns(column), at);
                        });
                        // The block interleaves the pieces, where a numbering takes one after the
                        // other.
                        if (!std::ranges::is_sorted(taken)) std::ranges::sort(taken);
                        const LocalIndex row = region_.rows(stored_rows_[shard.first_slot + i]);
                        LocalIndex to = portion.offsets[row - portion.first_row];
                        for (const auto& [column, source] : taken) {
                          portion.own_columns[to] = column;
                          portion.sources[to++] = source;
                        }
                      }
                    });
  }

  const Pattern& pattern_;
  const Region& region_;
  const Region* excluded_;
  int threads_;
  bool is_whole_shard_ =
      takes_all_as_it_is() && region_.rows.is_by_place() && pattern_.shards.size() == 1;
  Buffer<LocalIndex> stored_rows_ = is_whole_shard_ ? Buffer<LocalIndex>() : pattern_.stored.list();
};

}  // namespace

Extent Rows::window() const {
  LocalIndex least = width;
  LocalIndex end = 0;
  for (LocalIndex r = 0; r < height(); ++r) {
    if (length(r) == 0) continue;
    least = std::min(least, row(r).front());
    end = std::max(end, row(r).back() + 1);
  }
  return end == 0 ? Extent{} : Extent{least, end - least};
}

Numbering::Numbering(const Axis& axis, int piece, std::size_t count)
    : by_place_(true),
      first_(axis.start(piece)),
      size_(static_cast<LocalIndex>(count)),
      reach_(std::min(size_, axis.places)) {}

Numbering::Numbering(IndexSet members)
    : by_place_(false), size_(members.size()), members_(std::move(members)) {}

Buffer<LocalIndex> Numbering::indices() const {
  if (!by_place_) return members_.list();
  Buffer<LocalIndex> indices(size_);
  std::iota(indices.begin(), indices.end(), first_);
  return indices;
}

std::pair<Numbering, Numbering> number_used(const Pattern& pattern, const Region* excluded,
                                            int threads) {
  Buffer<Word> rows(pattern.rows.words());
  Buffer<Word> columns(pattern.columns.words());
  parallel_chunks(
      threads, rows.size(), rows_per_task / word_bits, [&](std::size_t begin, std::size_t end) {
        pattern.stored.for_each_in({begin, end - begin}, [&](LocalIndex row, LocalIndex slot) {
          for (const LocalIndex column : pattern.row_at(slot)) {
            if (excluded != nullptr && excluded->contains(row, column)) continue;
            set_bit(rows.data(), row);
            claim_bit(columns.data(), column);
          }
        });
      });
  return {Numbering(IndexSet(std::move(rows))), Numbering(IndexSet(std::move(columns)))};
}

Submatrix extract(const Pattern& pattern, const Region& region, const Region* excluded,
                  int threads) {
  Submatrix matrix{region.rows.size(), region.columns.size()};
  const Extraction extraction(pattern, region, excluded, threads);
  LocalIndex next_row = 0;
  for (std::size_t shard = 0; shard < pattern.shards.size(); ++shard) {
    Portion portion = extraction.portion_of(shard, next_row);
    next_row += portion.rows().height();
    if (portion.rows().height() > 0) matrix.portions.push_back(std::move(portion));
  }
  if (matrix.portions.empty()) {
    matrix.portions.push_back({0, matrix.width, Buffer<LocalIndex>(matrix.height + 1)});
  }
  return matrix;
}

Portion trimmed(const Portion& portion, Extent rows, Extent window,
                const std::function<Extent(LocalIndex)>& columns_of) {
  const Rows all = portion.rows();
  Portion part{static_cast<LocalIndex>(portion.first_row + rows.offset),
               static_cast<LocalIndex>(window.count), Buffer<LocalIndex>(rows.count + 1)};
  part.shard = portion.shard;
  Buffer<LocalIndex> firsts(rows.count);
  for (std::size_t i = 0; i < rows.count; ++i) {
    const auto row = all.row(rows.offset + i);
    const Extent wanted = columns_of(static_cast<LocalIndex>(rows.offset + i));
    const auto first = std::lower_bound(row.begin(), row.end(), wanted.offset);
    const auto end = std::lower_bound(first, row.end(), wanted.end());
    firsts[i] = all.offsets[rows.offset + i] + static_cast<LocalIndex>(first - row.begin());
    part.offsets[i + 1] = part.offsets[i] + static_cast<LocalIndex>(end - first);
  }
  part.own_columns = Buffer<LocalIndex>(part.offsets[rows.count]);
  part.sources = Buffer<LocalIndex>(part.own_columns.size());
  part.columns = part.own_columns.data();
  for (std::size_t i = 0; i < rows.count; ++i) {
    for (LocalIndex to = part.offsets[i], from = firsts[i]; to < part.offsets[i + 1];
         ++to, ++from) {
      part.own_columns[to] = all.columns[from] - static_cast<LocalIndex>(window.offset);
      part.sources[to] = portion.source_of(from);
    }
  }
  return part;
}

LaidValues::LaidValues(Type type, const Portion& portion, const Rows& rows, EntryOrder order,
                       int threads)
    : type_(type), shard_(portion.shard), first_(rows.first()), sources_(std::move(order)) {
  bytes_ =
      Buffer<std::byte>((sources_.empty() ? rows.entries() : sources_.size()) * bytes_of(type));
  if (portion.sources.empty()) return;
  if (sources_.empty()) {
    sources_ = Buffer<LocalIndex>(std::span(portion.sources).subspan(first_, rows.entries()));
    return;
  }
  parallel_for(threads, sources_.size(), [&](std::size_t i) {
    if (sources_[i] != padding) sources_[i] = portion.sources[sources_[i]];
  });
}

const std::byte* LaidValues::in_place(BlockValues values) const {
  if (values.empty() || !sources_.empty()) return nullptr;
  return values[shard_].data() + first_ * bytes_of(type_);
}

void LaidValues::load(BlockValues values, int threads) {
  with_type(type_, [&]<class T>(T) {
    T* to = as<T>(bytes_.data());
    const std::size_t count = bytes_.size() / sizeof(T);
    if (values.empty()) return parallel_for(threads, count, [&](std::size_t i) { to[i] = T(1); });
    const T* from = as<T>(values[shard_].data());
    if (sources_.empty()) {
      return parallel_for(threads, count, [&](std::size_t i) { to[i] = from[first_ + i]; });
    }
    parallel_for(threads, count, [&](std::size_t i) {
      if (sources_[i] != padding) to[i] = from[sources_[i]];
    });
  });
}

}  // namespace skerry::detail
