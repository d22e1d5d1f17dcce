// Generating, counting and sorting on an OpenCL device.

#include "skerry/detail/tuple_kernels.hpp"

#include <fmt/format.h>

#include "opencl/radix_sort.hpp"
#include "opencl/tree_checks.hpp"
#include "skerry/detail/kronecker_rule.hpp"

namespace skerry::detail::opencl {
namespace {

// Entries, or room for them.
struct EntryArrays {
  EntryArrays(OpenClDevice& device, std::size_t entries, std::size_t value_bytes)
      : rows(device.allocate((entries + 1) * sizeof(cl_uint))),
        columns(device.allocate((entries + 1) * sizeof(cl_uint))),
        values(value_bytes > 0 ? device.allocate(entries * value_bytes) : nullptr) {}

  RadixSort::Arrays keyed(bool by_row) const {
    return {(by_row ? rows : columns).get(), (by_row ? columns : rows).get(), values.get()};
  }

  Resident rows;
  Resident columns;
  Resident values;
};

class OpenClTupleKernels final : public TupleKernels {
 public:
  OpenClTupleKernels(OpenClDevice& device, const Buffer<Tuple>& tuples)
      : device_(device), count_(to_uint(tuples.size())), tuples_(device.upload(tuples)) {}

  Tuple greatest() override {
    Kernel find = kernel("find_greatest");
    Scan(device_, 0).zero(words_, words_.size());
    device_.launch(find, device_.resident_groups(), tuples_, count_, words_);
    const auto words = words_.read({0, 3});
    device_.wait();
    return words[2] == 0 ? Tuple(words[0], words[1]) : Tuple(Index{1} << 32, Index{1} << 32);
  }

  Buffer<LocalIndex> degrees(std::size_t size, Ends ends) override {
    Kernel count = kernel("count_ends");
    Buffer<LocalIndex> degrees(size);
    const Resident counts = device_.result_in(degrees);
    Scan(device_, 0).zero(counts, size);
    launch_over(device_, count, count_, tuples_, count_, cl_uint{ends != Ends::columns},
                cl_uint{ends != Ends::rows}, counts);
    counts->bring(size * sizeof(LocalIndex));
    device_.wait();
    return degrees;
  }

  bool can_sort(std::size_t size, std::size_t entries, std::size_t value_bytes) const override {
    const std::size_t longest = std::max(size, entries) + word_bits;
    return longest * std::max(value_bytes, sizeof(cl_uint)) <= device_.info().largest_allocation &&
           entries * (17 + 2 * value_bytes) + 8 * size + (1 << 16) <= device_.bytes_free();
  }

  UnmergedBlock sort(const TupleLayout& layout) override {
    const BlockRecipe& recipe = layout.recipe;
    const std::size_t entries = std::size_t{count_} << (layout.is_mirrored ? 1 : 0);
    EntryArrays sorted = located(layout, entries);
    EntryArrays spare(device_, entries, layout.value_bytes);
    RadixSort radix(device_, entries, layout.value_bytes);
    for (const bool by_row : {false, true}) {
      const LocalIndex greatest =
          (by_row ? recipe.rows : recipe.columns).size() - (by_row && layout.is_mirrored ? 0 : 1);
      for (cl_uint pass = 0; pass < RadixSort::passes_for(greatest); ++pass) {
        radix.pass(pass, greatest, sorted.keyed(by_row), spare.keyed(by_row));
        std::swap(sorted, spare);
      }
    }
    return distinct(layout, sorted, std::move(spare), entries);
  }

  std::optional<Index> check(const TreeArrays& tree, bool is_undirected) override {
    return checks(tree.parents.size()).check(tree, is_undirected);
  }

  std::optional<Index> check(const PathArrays& tree, bool is_undirected) override {
    return checks(tree.parents.size()).check(tree, is_undirected);
  }

 private:
  Kernel kernel(const char* name, std::size_t value_bytes = 0) const {
    // Most values that there are take 8 bytes, and so most jobs need one program.
    const char* item = item_of(value_bytes == 0 ? 8 : value_bytes);
    return device_.kernel(device_.build({"tuples.cl"}, fmt::format("-DItem={}", item)), name);
  }

  TreeChecks& checks(std::size_t vertices) {
    if (!checks_) checks_.emplace(device_, tuples_, count_, vertices);
    return *checks_;
  }

  EntryArrays located(const TupleLayout& layout, std::size_t entries) {
    const auto upload = [&](const void* host, std::size_t bytes) {
      return bytes > 0 ? device_.upload(host, bytes) : nullptr;
    };
    const auto both = [&](const void* first, const void* second, std::size_t first_bytes,
                          std::size_t second_bytes) {
      const std::shared_ptr<Memory> one = upload(first, first_bytes);
      return std::tuple(one, first == second ? one : std::shared_ptr(upload(second, second_bytes)));
    };
    const std::size_t value_bytes = count_ * layout.value_bytes;
    EntryArrays arrays(device_, entries, layout.value_bytes);
    Kernel locate = kernel("locate", layout.value_bytes);
    launch_over(device_, locate, count_, tuples_, count_, cl_uint{layout.is_transposed},
                cl_uint{layout.is_mirrored},
                both(layout.row_places.data(), layout.column_places.data(),
                     layout.row_places.size_bytes(), layout.column_places.size_bytes()),
                layout.recipe.rows.size(),
                both(layout.values, layout.mirrored_values, value_bytes, value_bytes), arrays.rows,
                arrays.columns, arrays.values);
    return arrays;
  }

  // The result takes the room of the `spare`.
  UnmergedBlock distinct(const TupleLayout& layout, const EntryArrays& sorted, EntryArrays spare,
                         std::size_t entries) {
    const BlockRecipe& recipe = layout.recipe;
    const std::size_t bytes = layout.value_bytes;
    const Resident& before = spare.rows;
    Kernel mark = kernel("mark_distinct", bytes);
    Kernel keep = kernel("keep_distinct", bytes);
    Scan scan(device_, entries + 1);
    launch_over(device_, mark, entries + 1, sorted.rows, sorted.columns, to_uint(entries),
                recipe.rows.size(), before, words_);
    scan.run(before, entries + 1);
    device_.copy(*before, {entries * sizeof(cl_uint), sizeof(cl_uint)}, *words_.memory(),
                 sizeof(cl_uint));
    const cl_uint within = words_.read({0, 1}).front();
    const std::size_t kept = words_.read({1, 1}).front();
    device_.wait();
    spare.columns.reset();
    spare.values.reset();

    const std::size_t repeats = bytes > 0 ? within - kept : 0;
    Buffer<Word> stored(recipe.rows.words());
    Buffer<LocalIndex> starts(recipe.rows.size());
    Buffer<LocalIndex> columns(kept);
    Buffer<std::byte> values(kept * bytes);
    UnmergedBlock result{{}, Buffer<LocalIndex>(repeats), Buffer<std::byte>(repeats * bytes)};
    std::vector<Resident> outputs;
    std::vector<std::size_t> sizes;
    const auto add = [&](auto&... buffers) {
      (outputs.push_back(device_.result_in(buffers)), ...);
      (sizes.push_back(std::span(buffers).size_bytes()), ...);
    };
    add(stored, starts, columns, values, result.repeat_places, result.repeat_values);
    scan.zero(outputs[0], 2 * stored.size());
    launch_over(device_, keep, within, sorted.rows, sorted.columns, sorted.values, within, before,
                outputs);
    for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i]->bring(sizes[i]);
    device_.wait();
    std::shared_ptr<void> on_device = device_.keep(std::move(outputs[2]));
    outputs.clear();

    IndexSet rows(std::move(stored));
    Buffer<LocalIndex> offsets(rows.size() + std::size_t{1});
    rows.for_each(recipe.threads,
                  [&](LocalIndex row, LocalIndex slot) { offsets[slot] = starts[row]; });
    offsets[rows.size()] = to_uint(kept);
    result.block.pattern = Pattern::of(recipe.rows, recipe.columns, std::move(rows),
                                       std::move(offsets), std::move(columns));
    if (kept == 0) return result;
    result.block.pattern.shards.front().on_device = std::move(on_device);
    if (bytes > 0) result.block.values.push_back(std::move(values));
    return result;
  }

  OpenClDevice& device_;
  cl_uint count_;
  Resident tuples_;
  Array<cl_uint> words_{device_, 3};
  std::optional<TreeChecks> checks_;
};

}  // namespace

std::unique_ptr<TupleKernels> OpenClDevice::tuple_kernels(const Buffer<Tuple>& tuples) {
  return std::make_unique<OpenClTupleKernels>(*this, tuples);
}

std::shared_ptr<void> OpenClDevice::generate(const KroneckerRule& rule, Buffer<Tuple>& tuples,
                                             Buffer<double>* weights) {
  Kernel kronecker = kernel(build({"graph.cl", "kronecker.cl"}, ""), "kronecker");
  Resident made = result_in(tuples);
  const Resident weighed = weights != nullptr ? result_in(*weights) : nullptr;
  launch_over(*this, kronecker, tuples.size(), to_uint(tuples.size()), rule.scale, rule.origin,
              rule.keys[0], rule.keys[1], rule.keys[2], made, weighed);
  made->bring(tuples.size() * sizeof(Tuple));
  if (weighed) weighed->bring(tuples.size() * sizeof(double));
  wait();
  return keep(std::move(made));
}

}  // namespace skerry::detail::opencl
