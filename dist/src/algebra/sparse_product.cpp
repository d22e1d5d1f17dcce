// A product with a sparse vector on an R × C grid: the grid column gathers the entries of x, each
// block pushes or pulls, and the owners along the grid row add up the blocks' terms. Its time
// follows the entries that x touches. A step over a single rank is left out.

#include "algebra/block_panels.hpp"
#include "algebra/overflow.hpp"
#include "communication/leader_first.hpp"
#include "communication/transfers.hpp"
#include "skerry/detail/product_engines.hpp"

namespace skerry::detail {
namespace {

// Entries on their way between ranks: each a place and a value, without padding.
class Parcel {
 public:
  explicit Parcel(Type type) : value_bytes_(bytes_of(type)) {}

  void reserve(std::size_t count) {
    if (bytes_.size() < count * item_bytes()) bytes_ = Buffer<std::byte>(2 * count * item_bytes());
  }
  std::byte* data() { return bytes_.data(); }

  std::vector<Extent> in_bytes(std::span<const Extent> parts) const {
    return detail::in_bytes(parts, item_bytes());
  }

  void put(std::size_t i, LocalIndex place, const std::byte* value) {
    std::memcpy(&bytes_[i * item_bytes()], &place, sizeof place);
    std::memcpy(&bytes_[i * item_bytes() + sizeof place], value, value_bytes_);
  }

  LocalIndex place(std::size_t i) const {
    LocalIndex place = 0;
    std::memcpy(&place, &bytes_[i * item_bytes()], sizeof place);
    return place;
  }
  void copy_value(std::size_t i, std::byte* to) const {
    std::memcpy(to, &bytes_[i * item_bytes() + sizeof(LocalIndex)], value_bytes_);
  }

 private:
  std::size_t item_bytes() const { return sizeof(LocalIndex) + value_bytes_; }

  std::size_t value_bytes_;
  Buffer<std::byte> bytes_;
};

class SparseVectorProduct final : public SparseProductEngine {
 public:
  SparseVectorProduct(std::shared_ptr<const MatrixData> matrix, const SemiringCode& code)
      : matrix_(std::move(matrix)), code_(code) {
    prepare();
  }

  Direction multiply(const VectorData& x, VectorData& y, bool transposed, const VectorData* mask,
                     bool complement, std::optional<Direction> direction) override {
    require_operands(*matrix_, transposed, x, y, mask);
    if (code_.can_overflow())
      guard_.require_exact(x, y, transposed, {.complement = complement}, mask);
    if (version_ != matrix_->version) prepare();
    const Side& in = transposed ? *rows_ : *columns_;
    const Side& out = transposed ? *columns_ : *rows_;
    const SparseMask wanted{mask != nullptr ? &mask->input().values : nullptr, complement};

    const SparseArrays& factors = expand(x.input(), in);
    const bool folds = out.owners.size() > 1;
    const Direction taken = grid_.world().together([&] {
      const Trace::Span span(trace_, "multiply", Trace::Activity::compute);
      const Direction way = kernels_->multiply(factors, transposed, folds ? SparseMask{} : wanted,
                                               direction ? direction : planned_);
      kernels_->collect(folds ? SparseMask{} : wanted, folds ? *staged_ : y.output());
      return way;
    });
    if (folds) {
      fold(out);
      kernels_->collect(wanted, y.output());
    }
    return taken;
  }

  Index terms(const VectorData& x, bool transposed) override {
    require_layout("x", x, transposed ? *matrix_->rows : *matrix_->columns,
                   [] { return "the matrix"; });
    const SparseArrays& factors = expand(x.input(), transposed ? *rows_ : *columns_);
    const std::size_t own = panels_.terms(factors.places.read({0, factors.count}), transposed, 1);
    return grid_.world().sum(static_cast<Index>(own));
  }

 private:
  struct Side {
    const Communicator& owners;
    const Axis& axis;
    Numbering numbers;
    Buffer<LocalIndex> indices = numbers.is_by_place() ? Buffer<LocalIndex>() : numbers.indices();
  };

  void prepare() {
    const Pattern& pattern = matrix_->block().pattern;
    kernels_.reset();
    panels_ = {};
    const std::size_t copies = grid_.world().size() > 1 ? 3 : 1;
    std::size_t longest = std::max(matrix_->rows->piece_size(), matrix_->columns->piece_size());
    grid_.context().require_memory(static_cast<double>((copies * pattern.entries() + 3 * longest) *
                                                       (bytes_ + sizeof(LocalIndex))),
                                   "keeping the matrix by columns too");
    grid_.world().together([&] {
      BlockPanels block = BlockPanels::of(*matrix_);
      longest = std::max<std::size_t>({longest, block.rows.size(), block.columns.size()});
      panels_.by_row = std::move(block.panels);
      const std::unique_ptr<Device> host = Device::open({}, {}, grid_.threads());
      for (const Panel& panel : panels_.by_row) {
        const auto transposition =
            host->transpose_kernels(panel, code_.type, TransposeVariant::scan);
        transposition->run();
        panels_.by_column.push_back(transposition->take());
      }
      rows_ = std::make_unique<Side>(Side{grid_.along_row(), pattern.rows, std::move(block.rows)});
      columns_ = std::make_unique<Side>(
          Side{grid_.along_column(), pattern.columns, std::move(block.columns)});
      staged_ = std::make_unique<SparseArrays>(SparseArrays::with_room(
          grid_.device(), code_.type, grid_.world().size() > 1 ? longest : 0));
    });
    compile_leader_first(
        grid_, [&] { kernels_ = grid_.device().sparse_kernels(panels_, code_, longest); });
    version_ = matrix_->version;
  }

  // Keeps the entries that the block has a use for.
  const SparseArrays& expand(const SparseArrays& x, const Side& side) {
    if (side.owners.size() == 1) return x;
    const Trace::Span span(trace_, "expand", Trace::Activity::communication);
    const std::vector<Extent> parts = Communicator::back_to_back(side.owners.allgather(x.count));
    grid_.world().together([&] { incoming_.reserve(parts.back().end()); });
    {
      const auto places = x.places.read({0, x.count});
      const auto values = x.values.read({0, x.count * bytes_});
      const std::size_t first = parts[to_size(side.owners.rank())].offset;
      for (std::size_t i = 0; i < x.count; ++i)
        incoming_.put(first + i, places[i], &values[i * bytes_]);
    }
    side.owners.allgather(incoming_.data(), incoming_.in_bytes(parts));

    const std::size_t most = std::min<std::size_t>(parts.back().end(), side.numbers.size());
    const auto places = staged_->places.write({0, most});
    const auto values = staged_->values.write({0, most * bytes_});
    staged_->count = 0;
    for (int piece = 0; piece < side.axis.pieces; ++piece) {
      for (std::size_t i = parts[to_size(piece)].offset; i < parts[to_size(piece)].end(); ++i) {
        const LocalIndex index = side.axis.start(piece) + incoming_.place(i);
        if (incoming_.place(i) >= side.axis.places || !side.numbers.contains(index)) continue;
        places[staged_->count] = side.numbers(index);
        incoming_.copy_value(i, &values[staged_->count++ * bytes_]);
      }
    }
    return *staged_;
  }

  // Sorts the block's terms by their owners, and returns how many each gets.
  std::vector<Extent> pack_terms(const Side& side) {
    const auto numbers = staged_->places.read({0, staged_->count});
    const auto values = staged_->values.read({0, staged_->count * bytes_});
    std::vector<std::size_t> counts(to_size(side.axis.pieces));
    for (const LocalIndex number : numbers) ++counts[side.axis.piece_of(side.indices[number])];
    std::vector<Extent> parts = Communicator::back_to_back(counts);
    outgoing_.reserve(numbers.size());
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const LocalIndex index = side.indices[numbers[i]];
      const LocalIndex owner = side.axis.piece_of(index);
      outgoing_.put(parts[owner].end() - counts[owner]--, side.axis.place_of(index),
                    &values[i * bytes_]);
    }
    return parts;
  }

  void fold(const Side& side) {
    const Trace::Span span(trace_, "fold", Trace::Activity::communication);
    const std::vector<Extent> sent = grid_.world().together([&] { return pack_terms(side); });
    const std::vector<Extent> received = side.owners.announce(sent);
    grid_.world().together([&] { incoming_.reserve(received.back().end()); });
    side.owners.all_to_all<std::byte>(outgoing_.data(), outgoing_.in_bytes(sent), incoming_.data(),
                                      incoming_.in_bytes(received));
    for (const Extent part : received) {
      stage(part);
      kernels_->add(*staged_);
    }
  }

  void stage(Extent arrived) {
    const auto places = staged_->places.write({0, arrived.count});
    const auto values = staged_->values.write({0, arrived.count * bytes_});
    for (std::size_t i = 0; i < arrived.count; ++i) {
      places[i] = incoming_.place(arrived.offset + i);
      incoming_.copy_value(arrived.offset + i, &values[i * bytes_]);
    }
    staged_->count = arrived.count;
  }

  std::shared_ptr<const MatrixData> matrix_;
  const Grid& grid_ = matrix_->grid();
  const std::optional<Direction> planned_ = planned_variant<Direction>(grid_.plan());
  Trace& trace_ = grid_.context().trace();
  const SemiringCode& code_;
  std::size_t bytes_ = bytes_of(code_.type);
  ProductGuard guard_{matrix_, code_};
  std::uint64_t version_ = 0;
  std::unique_ptr<Side> rows_;
  std::unique_ptr<Side> columns_;
  TwoWayPanels panels_{};
  std::unique_ptr<SparseArrays> staged_;
  std::unique_ptr<SparseKernels> kernels_;
  Parcel outgoing_{code_.type};
  Parcel incoming_{code_.type};
};

}  // namespace

std::unique_ptr<SparseProductEngine> prepare_sparse_product(
    std::shared_ptr<const MatrixData> matrix, const SemiringCode& code) {
  return std::make_unique<SparseVectorProduct>(std::move(matrix), code);
}

}  // namespace skerry::detail
