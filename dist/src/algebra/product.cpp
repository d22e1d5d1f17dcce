// A product with a dense vector on an R × C grid.
//
// A block falls into its inner part, whose rows and columns are both the rank's own, and its
// border. The border needs entries of x from the grid column (expand), and has terms for the grid
// row (fold). The inner part works on x and y as they lie, while those travel. For the transpose
// the two sides change roles. A block that only its device has is multiplied as it lies.

#include <fmt/format.h>

#include "algebra/direct_product.hpp"
#include "skerry/detail/product_engines.hpp"
#include "skerry/detail/product_kernels.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::detail {
namespace {

void require_symmetric(const MatrixData& matrix) {
  if (!matrix.is_symmetric()) {
    throw Error(
        Fault::bad_input,
        fmt::format("the variant symmetric needs a symmetric matrix, and this {} x {} one is not",
                    matrix.rows->size(), matrix.columns->size()));
  }
  if (matrix.rows->is_like(*matrix.columns)) return;
  throw Error(Fault::bad_input,
              "the variant symmetric needs one distribution for the rows and the columns");
}

class DenseProduct final : public ProductEngine {
 public:
  DenseProduct(std::shared_ptr<const MatrixData> matrix, const SemiringCode& code,
               ProductVariant variant, const Tuning& tuning)
      : matrix_(std::move(matrix)), code_(code), variant_(variant) {
    plan_.variant = to_string(variant);
    plan_.tuning = tuning;
    require_variant_on(variant, plan_.device.kind);
    require_valid(tuning, variant, code.type);
    plan_.tuning.schedule = tuning.schedule.value_or(Schedule::none);
    if (plan_.device.kind == DeviceKind::cpu) plan_.tuning.group_size.reset();
    if (variant == ProductVariant::symmetric) require_symmetric(*matrix_);
    if (!grid_.world().any(matrix_->local->is_on_host()) && variant == ProductVariant::csr &&
        !is_scheduled(tuning) && !tuning.group_size && grid_.device().whole_kernels() != nullptr) {
      direct_.emplace(matrix_, code_);
      return;
    }
    const std::size_t copies = grid_.world().size() > 1 ? 4 : 2;
    const auto entries = static_cast<double>(matrix_->local->shape().entries);
    const auto bytes = static_cast<double>(bytes_of(code.type));
    const double cells = static_cast<double>(matrix_->rows->size()) *
                         static_cast<double>(matrix_->columns->size()) / grid_.world().size();
    grid_.context().require_memory(
        entries * (bytes + static_cast<double>(copies * sizeof(LocalIndex))) +
            partitioning_bytes(tuning, bytes, entries, cells),
        "preparing the product");
    lay_out();
    load();
  }

  const Plan& plan() const override { return plan_; }

  void multiply(const VectorData& x, VectorData& y, bool transposed, const Blend& how,
                const VectorData* mask) override {
    require_operands(*matrix_, transposed, x, y, mask);
    if (!direct_ && version_ != matrix_->version) {
      if (variant_ == ProductVariant::symmetric) require_symmetric(*matrix_);
      load();
    }
    if (!direct_ && transposed && !has_transposed_) prepare_transposed();

    // Whether two views overlap is each rank's own affair, so for views all make room.
    const bool blends = how.alpha || how.beta || mask != nullptr || &x == &y;
    if (blends || (x.is_view() && y.is_view())) make_scratch();
    if (!blends && !x.overlaps(y)) {
      plain_product(x.input().values, y.output().values, transposed);
    } else {
      plain_product(x.input().values, *scratch_, transposed);
      if (how.beta || mask != nullptr) y.input();
      kernels_for(grid_, code_)
          .blend(code_, how, *scratch_, mask != nullptr ? &mask->input().values : nullptr,
                 y.output().values);
    }
    y.written();
  }

 private:
  void lay_out() {
    const Pattern& pattern = matrix_->block().pattern;
    const int rank = grid_.world().rank();
    const int threads = grid_.threads();
    const Numbering own_rows(pattern.rows, grid_.column_of(rank), matrix_->rows->piece_size());
    const Numbering own_columns(pattern.columns, grid_.row_of(rank),
                                matrix_->columns->piece_size());
    const Region inner{own_rows, own_columns};
    inner_ = product_of(inner, nullptr, variant_);
    if (grid_.world().size() == 1) return;

    const auto [rows, columns] =
        grid_.world().together([&] { return number_used(pattern, &inner, threads); });
    // The border's mirror image lies on other ranks.
    border_ = product_of({rows, columns}, &inner,
                         variant_ == ProductVariant::symmetric ? ProductVariant::csr : variant_);
    rows_ = std::make_unique<Halo>(grid_, grid_.along_row(), pattern.rows, rows, code_);
    columns_ = std::make_unique<Halo>(grid_, grid_.along_column(), pattern.columns, columns, code_);
  }

  std::unique_ptr<LocalProduct> product_of(const Region& region, const Region* excluded,
                                           ProductVariant variant) const {
    const Submatrix part = grid_.world().together(
        [&] { return extract(matrix_->block().pattern, region, excluded, grid_.threads()); });
    std::unique_ptr<LocalProduct> product;
    compile_leader_first(grid_, [&] {
      product = grid_.device().product(part, {code_, variant, plan_.tuning, grid_.threads()});
    });
    return product;
  }

  void load() {
    grid_.world().together([&] {
      inner_->load(matrix_->block().values);
      if (border_) border_->load(matrix_->block().values);
    });
    version_ = matrix_->version;
  }

  void prepare_transposed() {
    compile_leader_first(grid_, [&] {
      inner_->prepare_transposed();
      if (border_) border_->prepare_transposed();
    });
    has_transposed_ = true;
  }

  void make_scratch() {
    if (scratch_) return;
    const std::size_t longest =
        std::max(matrix_->rows->piece_size(), matrix_->columns->piece_size());
    scratch_ = grid_.world().together(
        [&] { return std::make_unique<Bytes>(grid_.device(), longest * bytes_of(code_.type)); });
    kernels_for(grid_, code_);
  }

  void plain_product(const Bytes& x, Bytes& y, bool transposed) {
    const auto compute = [&](const char* name, LocalProduct& part, const Bytes& from, Bytes& to) {
      const Trace::Span span(trace_, name, Trace::Activity::compute);
      transposed ? part.multiply_transposed(from, to) : part.multiply(from, to);
      if (trace_.enabled()) grid_.device().drain();
    };
    const auto communicate = [&](const char* name, auto step) {
      const Trace::Span span(trace_, name, Trace::Activity::communication);
      step();
    };
    if (direct_) return direct_->multiply(&x, y, transposed);
    if (!border_) return compute("inner", *inner_, x, y);

    Halo& in = transposed ? *rows_ : *columns_;
    Halo& out = transposed ? *columns_ : *rows_;
    communicate("expand", [&] { in.start_expand(x); });
    if (in.is_remote()) compute("inner", *inner_, x, y);
    communicate("expand", [&] { in.finish_expand(); });
    compute("border", *border_, in.block(), out.block());
    communicate("fold", [&] { out.start_fold(); });
    if (!in.is_remote()) compute("inner", *inner_, x, y);
    communicate("fold", [&] { out.finish_fold(y); });
  }

  std::shared_ptr<const MatrixData> matrix_;
  const Grid& grid_ = matrix_->grid();
  Trace& trace_ = grid_.context().trace();
  const SemiringCode& code_;
  ProductVariant variant_;
  Plan plan_ = grid_.plan();
  std::uint64_t version_ = 0;
  bool has_transposed_ = false;
  std::optional<DirectProduct> direct_;
  std::unique_ptr<LocalProduct> inner_;
  std::unique_ptr<LocalProduct> border_;
  std::unique_ptr<Halo> rows_;
  std::unique_ptr<Halo> columns_;
  std::unique_ptr<Bytes> scratch_;
};

}  // namespace

void require_operands(const MatrixData& matrix, bool transposed, const VectorData& x,
                      const VectorData& y, const VectorData* mask) {
  const auto require_side = [&](const char* name, const VectorData& vector, bool rows) {
    const auto what = [&] { return name_of_side(matrix, rows ? Along::rows : Along::columns); };
    require_layout(name, vector, rows ? *matrix.rows : *matrix.columns, std::cref(what));
  };
  require_side("x", x, transposed);
  require_side("y", y, !transposed);
  if (mask != nullptr) require_side("the mask", *mask, !transposed);
}

std::unique_ptr<ProductEngine> prepare_product(std::shared_ptr<const MatrixData> matrix,
                                               const SemiringCode& code, ProductVariant variant,
                                               const Tuning& tuning) {
  return std::make_unique<DenseProduct>(std::move(matrix), code, variant, tuning);
}

}  // namespace skerry::detail
