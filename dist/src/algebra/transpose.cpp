// Transposition on an R × C grid. Each rank transposes its block on its device. The part of it that
// has the columns of piece r and the rows of piece c then belongs to rank (r, c), so one all-to-all
// gives each rank a sorted part from every other, and a row is sorted if it came in several.

#include "skerry/transpose.hpp"

#include <numeric>

#include "algebra/block_panels.hpp"
#include "communication/leader_first.hpp"
#include "skerry/detail/block_builder.hpp"
#include "skerry/detail/matrix_kernels.hpp"
#include "skerry/detail/parallel.hpp"
#include "skerry/detail/relay.hpp"

namespace skerry::detail {
namespace {

template <class T>
class Exchange {
 public:
  Exchange(const MatrixData& from, const BlockPanels& numbers, Axis rows, Axis columns)
      : from_(from), numbers_(numbers), rows_(rows), columns_(columns) {}

  Block<std::byte> block_from(std::vector<Panel> panels) const {
    const Communicator& world = grid_.world();
    std::vector<Extent> sent;
    Buffer<Entry> outgoing = world.together([&] { return pack(panels, sent); });
    panels.clear();
    const std::vector<Extent> received = world.announce(sent);
    auto incoming = world.together([&] { return Buffer<Entry>(received.back().end()); });
    exchange_parts(world, outgoing.data(), sent, incoming.data(), received, sizeof(Entry));
    outgoing = {};
    return world.together([&] { return merge(std::move(incoming)); });
  }

 private:
  using Entry = BlockEntry<T>;

  Buffer<Entry> pack(const std::vector<Panel>& panels, std::vector<Extent>& sent) const {
    const Pattern& old = from_.block().pattern;
    const Buffer<LocalIndex> old_rows = numbers_.rows.indices();
    const Buffer<LocalIndex> old_columns = numbers_.columns.indices();
    const LocalIndex row_start = rows_.start(grid_.column_of(grid_.world().rank()));
    const LocalIndex column_start = columns_.start(grid_.row_of(grid_.world().rank()));
    const auto for_each_entry = [&](auto visit) {
      for (const Panel& panel : panels) {
        for (LocalIndex i = 0; i < panel.rows().height(); ++i) {
          const LocalIndex row = old_columns[panel.first_row + i];
          for (LocalIndex at = panel.offsets[i]; at < panel.offsets[i + 1]; ++at) {
            const LocalIndex column = old_rows[panel.columns[at]];
            visit(old.columns.piece_of(row) * to_size(old.rows.pieces) + old.rows.piece_of(column),
                  Entry{row_start + old.columns.place_of(row),
                        column_start + old.rows.place_of(column), as<T>(panel.values)[at]});
          }
        }
      }
    };
    std::vector<std::size_t> counts(to_size(grid_.world().size()));
    for_each_entry([&](std::size_t rank, const Entry&) { ++counts[rank]; });
    sent = Communicator::back_to_back(counts);
    Buffer<Entry> packed(sent.back().end());
    for_each_entry([&](std::size_t rank, const Entry& entry) {
      packed[sent[rank].end() - counts[rank]--] = entry;
    });
    return packed;
  }

  Block<std::byte> merge(Buffer<Entry> arrived) const {
    Buffer<Word> members(rows_.words());
    for (const Entry& entry : arrived) set_bit(members.data(), entry.row);
    Pattern pattern{rows_, columns_, IndexSet(std::move(members)), {}};
    Buffer<LocalIndex> lengths(pattern.stored.size());
    for (Entry& entry : arrived) ++lengths[entry.row = pattern.stored.slot(entry.row)];
    Buffer<std::size_t> ends(lengths.size());
    std::exclusive_scan(lengths.begin(), lengths.end(), ends.begin(), std::size_t{0});
    Buffer<Entry> by_row(arrived.size());
    for (const Entry& entry : arrived) by_row[ends[entry.row]++] = entry;
    arrived = {};

    Buffer<LocalIndex> columns(by_row.size());
    Buffer<T> values(by_row.size());
    parallel_chunks(grid_.threads(), lengths.size(), 1024, [&](std::size_t begin, std::size_t end) {
      for (std::size_t slot = begin; slot < end; ++slot) {
        const std::size_t first = ends[slot] - lengths[slot];
        sort_row(std::span(&by_row[first], lengths[slot]));
        for (std::size_t at = first; at < ends[slot]; ++at) {
          columns[at] = by_row[at].column;
          values[at] = by_row[at].value;
        }
      }
    });
    cut_into_shards(pattern, lengths, std::move(columns), from_.shard_limit());
    std::vector<Buffer<T>> parts = deal_to_shards(pattern.shards, std::move(values));
    return without_type(Block<T>{std::move(pattern), std::move(parts)});
  }

  void sort_row(std::span<Entry> row) const {
    const auto key = [&](const Entry& entry) { return columns_.cyclic_index(entry.column); };
    if (!std::ranges::is_sorted(row, {}, key)) std::ranges::sort(row, {}, key);
  }

  const MatrixData& from_;
  const Grid& grid_ = from_.grid();
  const BlockPanels& numbers_;
  Axis rows_;
  Axis columns_;
};

class GridTransposition final : public TransposeEngine {
 public:
  GridTransposition(std::shared_ptr<const MatrixData> matrix, TransposeVariant variant)
      : matrix_(std::move(matrix)), variant_(variant) {
    prepare();
  }

  void run() override {
    has_run_ = false;
    matrix_->bring_up_to_date();
    // Whatever was prepared for a result in use would never hear of another.
    if (!grid_.world().any(result_.use_count() > 1)) result_.reset();
    if (version_ != matrix_->version) prepare();
    version_ = matrix_->version;
    grid_.world().together([&] {
      const Trace::Span span(grid_.context().trace(), "transpose", Trace::Activity::compute);
      made_.reset();
      if (whole_ != nullptr) made_ = whole_->transpose(*matrix_->local, variant_);
      for (const auto& kernels : kernels_) kernels->run();
      grid_.device().wait();
    });
    has_run_ = true;
    if (result_ || grid_.world().size() > 1 || grid_.plan().device.kind == DeviceKind::cpu)
      finish();
  }

  std::shared_ptr<MatrixData> result() override {
    matrix_->bring_up_to_date();
    if (!has_run_ || version_ != matrix_->version) run();
    if (!result_) finish();
    return result_;
  }

 private:
  void prepare() {
    kernels_.clear();
    const std::size_t copies = grid_.world().size() > 1 ? 4 : 1;
    grid_.context().require_memory(
        static_cast<double>(copies * matrix_->local->shape().entries *
                            (bytes_of(matrix_->type) + sizeof(LocalIndex))),
        "the transpose");
    if (whole_ != nullptr) {
      return grid_.world().together([&] {
        grid_.device().transpose_kernels(Panel::empty({}, 0), matrix_->type,
                                         variant_);  // Compiles.
        whole_->load(*matrix_->local);
      });
    }
    block_ = grid_.world().together(
        [&] { return std::make_unique<BlockPanels>(BlockPanels::of(*matrix_)); });
    compile_leader_first(grid_, [&] {
      for (const Panel& panel : block_->panels)
        kernels_.push_back(grid_.device().transpose_kernels(panel, matrix_->type, variant_));
    });
  }

  SharedBlock block_from_panels() {
    std::vector<Panel> panels;
    grid_.world().together([&] {
      for (const auto& kernels : kernels_) panels.push_back(kernels->take());
      grid_.device().wait();
    });
    const Pattern& old = matrix_->block().pattern;
    const Axis rows = Axis::of(old.rows.pieces, old.columns.places);
    const Axis columns = Axis::of(old.columns.pieces, old.rows.places);
    Block<std::byte> block;
    if (grid_.world().size() == 1) {
      block = grid_.world().together(
          [&] { return block_of(std::move(panels), rows, columns, nullptr, 1); });
    } else {
      const Trace::Span span(grid_.context().trace(), "exchange", Trace::Activity::communication);
      block = with_type(matrix_->type, [&]<class T>(T) {
        return Exchange<T>(*matrix_, *block_, rows, columns).block_from(std::move(panels));
      });
    }
    if (!matrix_->options.values) block.values.clear();
    return std::make_shared<LocalMatrix>(matrix_->type, std::move(block));
  }

  // Every run gives the same structure, to which others may refer.
  void finish() {
    has_run_ = false;
    const SharedBlock block = whole_ != nullptr ? std::move(made_) : block_from_panels();
    if (!result_) {
      result_ = std::make_shared<MatrixData>(
          MatrixData{matrix_->type, matrix_->columns, matrix_->rows, matrix_->options});
      result_->options.transposed = false;
      result_->renewal = renewal_;
      result_->set_block(block);
    } else {
      if (matrix_->options.values) grid_.world().together([&] { copy_values_of(*block); });
      ++result_->version;
    }
    result_->made_symmetric = matrix_->made_symmetric;
    has_run_ = true;
  }

  void copy_values_of(const LocalMatrix& block) {
    if (whole_ != nullptr)
      return grid_.device().matrix_kernels().copy_values(block, *result_->local);
    const std::span<Buffer<std::byte>> shards = result_->local->values_to_change();
    for (std::size_t i = 0; i < shards.size(); ++i)
      std::ranges::copy(block.on_host().values[i], shards[i].begin());
  }

  std::shared_ptr<const MatrixData> matrix_;
  const Grid& grid_ = matrix_->grid();
  TransposeVariant variant_;
  std::uint64_t version_ = matrix_->version;
  WholeKernels* whole_ =
      matrix_->options.values && matrix_->is_whole_on_device(matrix_->panel_limit())
          ? grid_.device().whole_kernels()
          : nullptr;
  SharedBlock made_;  // By those.
  std::unique_ptr<BlockPanels> block_;
  std::vector<std::unique_ptr<TransposeKernels>> kernels_;
  bool has_run_ = false;
  std::shared_ptr<MatrixData> result_;
  std::shared_ptr<std::function<void()>> renewal_ =
      std::make_shared<std::function<void()>>([this] { result(); });
};

}  // namespace

std::unique_ptr<TransposeEngine> prepare_transposition(std::shared_ptr<const MatrixData> matrix,
                                                       TransposeVariant variant) {
  return std::make_unique<GridTransposition>(std::move(matrix), variant);
}

}  // namespace skerry::detail
