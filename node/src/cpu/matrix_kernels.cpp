#include "skerry/detail/matrix_kernels.hpp"

#include "cpu/dense_rows.hpp"
#include "cpu/joined_rows.hpp"
#include "skerry/detail/block_rows.hpp"

namespace skerry::detail::cpu {
namespace {

// Of each entry of a run, from its first on.
void evaluate_run(const EntryFunction& f, const RowRun& run, void* out) {
  const auto [first, count] = run.entries();
  const std::byte* values = run.values + first * bytes_of(f.code.type);
  if (f.second.items == nullptr)
    return f.code.evaluate(values, values, nullptr, f.s, {0, count}, out);
  const LocalIndex* places = run.columns + first;
  std::vector<LocalIndex> numbers;
  if (f.along == Along::rows) {
    numbers.reserve(count);
    for (std::size_t i = 0; i < run.rows.size(); ++i)
      numbers.insert(numbers.end(), run.row(i).count, f.second.number_of(run.rows[i]));
  } else if (f.second.numbers != nullptr) {
    numbers.assign(places, places + count);
    for (LocalIndex& number : numbers) number = f.second.numbers->slot(number);
  }
  f.code.evaluate(values, f.second.items->data(), numbers.empty() ? places : numbers.data(), f.s,
                  {0, count}, out);
}

Index key_at(const SideInput& keys, LocalIndex index) {
  return keys.items != nullptr ? as<Index>(keys.items->data())[keys.number_of(index)] : index;
}

template <class T>
void flag_largest(const RowRun& run, std::size_t count, SideInput column_keys, bool* flags) {
  std::vector<std::uint64_t> ranks;
  std::vector<Index> ties;
  for (std::size_t i = 0; i < run.rows.size(); flags += run.row(i++).count) {
    const auto [first, length] = run.row(i);
    const T* values = as<T>(run.values) + first;
    std::fill_n(flags, length, count > 0);
    if (length <= count || count == 0) continue;
    ranks.resize(length);
    std::transform(values, values + length, ranks.begin(), rank_by_size<T>);
    std::ranges::nth_element(ranks, ranks.begin() + static_cast<Index>(count - 1), std::greater());
    const std::uint64_t least = ranks[count - 1];
    std::size_t open = count;
    ties.clear();
    for (std::size_t at = 0; at < length; ++at) {
      const std::uint64_t rank = rank_by_size(values[at]);
      flags[at] = rank >= least;
      open -= rank > least;
      if (rank == least) ties.push_back(key_at(column_keys, run.columns[first + at]));
    }
    if (ties.size() == open) continue;
    std::ranges::nth_element(ties, ties.begin() + static_cast<Index>(open));
    for (std::size_t at = 0; at < length; ++at) {
      if (rank_by_size(values[at]) == least)
        flags[at] = key_at(column_keys, run.columns[first + at]) < ties[open];
    }
  }
}

class CpuMatrixKernels final : public MatrixKernels {
 public:
  explicit CpuMatrixKernels(Resources resources) : resources_(resources) {}

  IndexSet used(const LocalMatrix& a, Along along) override {
    const Pattern& pattern = a.on_host().pattern;
    if (along == Along::rows)
      return IndexSet(Buffer<Word>(std::span<const Word>(pattern.stored.members())));
    return IndexSet(Buffer<Word>(
        std::span<const Word>(number_used(pattern, nullptr, threads_).second.members())));
  }

  SharedBlock apply(const LocalMatrix& a, const EntryFunction& f, Type type,
                    std::size_t shard_limit) override {
    const Block<std::byte>& block = a.on_host();
    const Pattern& pattern = block.pattern;
    const auto write = [&](Extent words, ShardWriter& writer) {
      writer.expect(pattern.stored.slots_in(words).count, entries_in(pattern, words));
      const auto write_run = [&](const RowRun& run) {
        writer.reserve(run.entries().count);
        std::copy_n(run.columns + run.offsets[0], run.entries().count, writer.columns());
        with_type(type, [&]<class T>(T) { evaluate_run(f, run, writer.values<T>()); });
        for (std::size_t i = 0; i < run.rows.size(); ++i)
          writer.end_row(run.rows[i], run.row(i).count);
      };
      for_each_run(block, words, write_run, shard_limit);
    };
    return std::make_shared<LocalMatrix>(
        type, write_block({pattern.rows, pattern.columns, type, shard_limit},
                          even_parts(pattern, threads_), write));
  }

  void apply_in_place(LocalMatrix& a, const EntryFunction& f) override {
    const std::span<Buffer<std::byte>> shards = a.values_to_change();
    const std::vector<Extent> parts = even_parts(a.on_host().pattern, threads_);
    parallel_tasks(threads_, parts.size(), [&](std::size_t part) {
      for_each_run(a.on_host(), parts[part], [&](const RowRun& run) {
        evaluate_run(f, run, &shards[run.shard][run.offsets[0] * bytes_of(f.code.type)]);
      });
    });
  }

  void copy_values(const LocalMatrix& from, LocalMatrix& to) override {
    const std::vector<Buffer<std::byte>>& sources = from.on_host().values;
    const std::span<Buffer<std::byte>> targets = to.values_to_change();
    for_each_overlap(
        sources, targets, std::mem_fn(&Buffer<std::byte>::size),
        [&](const auto& source, Extent bytes, auto& target, std::size_t offset) {
          parallel_copy(threads_, {&source[bytes.offset], bytes.count}, &target[offset]);
        });
  }

  SharedBlock select(const LocalMatrix& a, const EntryFunction& f) override {
    return keep(a, [&](const RowRun& run, bool* flags) { evaluate_run(f, run, flags); });
  }

  SharedBlock select(const LocalMatrix& a, const Band& band) override {
    return keep(a, [&](const RowRun& run, bool* flags) {
      const Band own = band;  // Which the flags cannot alias.
      for (std::size_t i = 0; i < run.rows.size(); ++i) {
        const Index row = key_at(own.row_keys, run.rows[i]);
        for (const LocalIndex column : std::span(run.columns + run.offsets[i], run.row(i).count)) {
          const Index offset = key_at(own.column_keys, column) - row;
          *flags++ = (offset >= own.least && offset <= own.most) != own.complement;
        }
      }
    });
  }

  SharedBlock largest(const LocalMatrix& a, const SemiringCode& numbers, std::size_t count,
                      SideInput column_keys) override {
    return keep(a, [&](const RowRun& run, bool* flags) {
      with_type(numbers.type, [&]<class T>(T) { flag_largest<T>(run, count, column_keys, flags); });
    });
  }

  SharedBlock join(const LocalMatrix& a, const LocalMatrix& b, const JoinSetup& setup) override {
    const Type type = a.shape().type;
    return std::make_shared<LocalMatrix>(type,
                                         joined(a.on_host(), b.on_host(), type, setup, threads_));
  }

  SharedBlock diagonal(const Bytes& values, const LocalMatrix::Shape& shape, LocalIndex first_row,
                       LocalIndex first_column, std::size_t shard_limit) override {
    const auto write = [&](Extent /*words*/, ShardWriter& writer) {
      writer.expect(shape.entries, shape.entries);
      with_type(shape.type, [&]<class T>(T) {
        for (LocalIndex i = 0; i < shape.entries; ++i) {
          writer.reserve(1);
          *writer.columns() = first_column + i;
          *writer.values<T>() = as<T>(values.data())[i];
          writer.end_row(first_row + i, 1);
        }
      });
    };
    const Extent all{0, shape.rows.words()};
    return std::make_shared<LocalMatrix>(
        shape.type,
        write_block({shape.rows, shape.columns, shape.type, shard_limit}, {&all, 1}, write));
  }

  void multiply(const SemiringCode& code, const LocalMatrix& a, SideInput x, std::size_t width,
                SideOutput y) override {
    multiply_rows(code, a.on_host(), x, width, y, resources_);
  }

  void multiply_transposed(const SemiringCode& code, const LocalMatrix& a, SideInput x,
                           SideOutput y) override {
    multiply_columns(code, a.on_host(), x, y, threads_);
  }

  void clear(const SemiringCode& code, Bytes& y) override {
    parallel_chunks(threads_, y.size() / bytes_of(code.type), 1 << 16,
                    [&](std::size_t begin, std::size_t end) {
                      code.cpu->clear(y.data(), {begin, end - begin});
                    });
  }

  void copy(Type type, std::size_t count, const Bytes& from, Stride read, Bytes& to,
            Stride written) override {
    with_type(type, [&]<class T>(T) {
      parallel_for(threads_, count, [&](std::size_t i) {
        as<T>(to.data())[written.first + i * written.step] =
            as<T>(from.data())[read.first + i * read.step];
      });
    });
  }

 private:
  SharedBlock keep(const LocalMatrix& a, FunctionRef<void(const RowRun&, bool*)> choose) const {
    const Type type = a.shape().type;
    return std::make_shared<LocalMatrix>(type, filtered(a.on_host(), type, threads_, choose));
  }

  Resources resources_;
  int threads_ = resources_.threads;
};

}  // namespace

std::unique_ptr<MatrixKernels> make_matrix_kernels(Resources resources) {
  return std::make_unique<CpuMatrixKernels>(resources);
}

}  // namespace skerry::detail::cpu
