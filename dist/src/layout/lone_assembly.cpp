#include "layout/lone_assembly.hpp"

#include "layout/arrangement.hpp"
#include "layout/assembly.hpp"
#include "layout/entry_values.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail {
namespace {

template <class V>
class LoneAssembly {
 public:
  LoneAssembly(const Entries& entries, const MatrixData& matrix)
      : entries_(entries), matrix_(matrix) {}

  Block<V> on_host() const {
    const bool is_reordered = matrix_.rows->is_reordered();
    const auto make = [&](Extent tuples, BlockEntry<V>* made) { return locate(tuples, made); };
    return build_block<V>(
        {entries_.tuples.size(), is_mirrored_ ? 2U : 1U, make},
        is_reordered ? Arrangement::scattered : arrangement_of(entries_, is_transposed_), recipe_);
  }

  std::optional<Block<V>> on_device(DeviceTuples& tuples) const {
    constexpr std::size_t bytes = has_values ? sizeof(V) : 0;
    const std::size_t count = entries_.tuples.size() * (is_mirrored_ ? 2 : 1);
    const auto can_sort = [&](TupleKernels& kernels) {
      return count < std::min<std::size_t>(recipe_.shard_limit, 1U << 31) &&
             kernels.can_sort(recipe_.rows.size() + recipe_.columns.size(), count, bytes);
    };
    if (!tuples.attempt(can_sort).value_or(false)) return std::nullopt;
    const bool changes = is_mirrored_ && entries_.symmetry != Symmetry::symmetric;
    const Buffer<V> plain = values_.as_given() == nullptr ? converted(false) : Buffer<V>();
    const Buffer<V> mirror_images = changes ? converted(true) : Buffer<V>();
    const V* values = plain.empty() ? values_.as_given() : plain.data();
    auto sorted = tuples.attempt([&](TupleKernels& kernels) {
      return kernels.sort({recipe_, is_transposed_, is_mirrored_, matrix_.rows->places(),
                           matrix_.columns->places(), bytes, values,
                           changes ? mirror_images.data() : values});
    });
    if (!sorted) return std::nullopt;
    Block<V> block{std::move(sorted->block.pattern), {}};
    for (Buffer<std::byte>& part : sorted->block.values)
      block.values.push_back(std::move(part).template as<V>());
    merge_repeats(block, sorted->repeat_places,
                  reinterpret_cast<const V*>(sorted->repeat_values.data()), recipe_);
    return block;
  }

 private:
  static constexpr bool has_values = !std::is_same_v<V, NoValue>;

  Buffer<V> converted(bool is_mirrored) const {
    Buffer<V> all(has_values ? entries_.tuples.size() : 0);
    parallel_for(recipe_.threads, all.size(),
                 [&](std::size_t i) { all[i] = values_(i, is_mirrored); });
    return all;
  }

  // Step by step, so that no loop has a branch for what the others do.
  std::size_t locate(Extent range, BlockEntry<V>* made) const {
    const Tuple* tuples = &entries_.tuples[range.offset];
    std::span<BlockEntry<V>> entries(made, range.count);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      const auto from = static_cast<LocalIndex>(tuples[i].row());
      const auto to = static_cast<LocalIndex>(tuples[i].column());
      entries[i] = {is_transposed_ ? to : from, is_transposed_ ? from : to,
                    values_(range.offset + i, false)};
    }
    if (matrix_.rows->is_reordered() || matrix_.columns->is_reordered()) entries = placed(entries);
    if (!is_mirrored_) return entries.size();
    // A mirror image follows its entry, as on a device.
    const auto loops = to_size(std::ranges::count_if(
        entries, [](const BlockEntry<V>& entry) { return entry.row == entry.column; }));
    BlockEntry<V>* next = made + 2 * entries.size() - loops;
    const Symmetry symmetry = entries_.symmetry;
    for (std::size_t i = entries.size(); i-- > 0;) {
      const BlockEntry<V> entry = entries[i];
      if (entry.row != entry.column)
        *--next = {entry.column, entry.row, mirrored(entry.value, symmetry)};
      *--next = entry;
    }
    return 2 * entries.size() - loops;
  }

  std::span<BlockEntry<V>> placed(std::span<BlockEntry<V>> entries) const {
    const auto place_all = [&](const Distribution& distribution, LocalIndex BlockEntry<V>::*end) {
      LocalIndex greatest = 0;
      if (const LocalIndex* places = distribution.places().data()) {
        for (const BlockEntry<V>& entry : entries) prefetch(places + entry.*end);
        for (BlockEntry<V>& entry : entries)
          greatest = std::max(greatest, entry.*end = places[entry.*end]);
      }
      return greatest;
    };
    const LocalIndex last_row = place_all(*matrix_.rows, &BlockEntry<V>::row);
    const LocalIndex last_column = place_all(*matrix_.columns, &BlockEntry<V>::column);
    const auto is_idle = [&](const BlockEntry<V>& entry) {
      return entry.row >= recipe_.rows.places || entry.column >= recipe_.columns.places;
    };
    if (!is_idle({last_row, last_column, {}})) return entries;
    if (!matrix_.drops_idle) refuse_idle_index();
    return entries.first(
        to_size(std::remove_if(entries.begin(), entries.end(), is_idle) - entries.begin()));
  }

  const Entries& entries_;
  const MatrixData& matrix_;
  bool is_transposed_ = matrix_.options.transposed;
  bool is_mirrored_ = entries_.symmetry != Symmetry::general;
  EntryValues<V> values_{entries_};
  BlockRecipe recipe_{Axis::of(1, matrix_.rows->active_places()),
                      Axis::of(1, matrix_.columns->active_places()), matrix_.options.repeats,
                      matrix_.shard_limit(), matrix_.grid().threads()};
};

template <class V>
Block<std::byte> assemble_alone_as(const Entries& entries, const MatrixData& matrix,
                                   DeviceTuples& on_device) {
  const LoneAssembly<V> assembly(entries, matrix);
  std::optional<Block<V>> block = assembly.on_device(on_device);
  on_device.give_up();
  return without_type(block ? std::move(*block) : assembly.on_host());
}

}  // namespace

Block<std::byte> assemble_alone(const Entries& entries, const MatrixData& matrix,
                                DeviceTuples& on_device) {
  entries.context.progress("building", 0);
  if (!matrix.options.values) return assemble_alone_as<NoValue>(entries, matrix, on_device);
  return with_type(matrix.type,
                   [&]<class T>(T) { return assemble_alone_as<T>(entries, matrix, on_device); });
}

}  // namespace skerry::detail
