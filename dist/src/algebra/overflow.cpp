#include "algebra/overflow.hpp"

#include <fmt/format.h>

#include "algebra/verdicts.hpp"

namespace skerry::detail {
namespace {

// Over all ranks. The values stay on their device.
double vector_bound(const SemiringCode& code, const VectorData& vector) {
  const SparseArrays& arrays = vector.input();
  return vector.grid().world().max(
      kernels_for(vector.grid(), code).bound_sizes(code, arrays.values, arrays.count));
}

// Of alpha ⊗ x ⊕ beta ⊗ y, and of x itself.
double blend_bound(const SemiringCode& code, const Blend& how, double x, const VectorData& y) {
  const auto scaled = [&](const Scalar& factor, double size) {
    const std::int64_t number = integer_in(code.type, factor);
    if (number == integer_in(code.type, code.zero)) return size;
    return bound_of(code.is_min_plus, std::abs(static_cast<double>(number)), size);
  };
  return (how.alpha ? scaled(*how.alpha, x) : x) +
         (how.beta ? scaled(*how.beta, vector_bound(code, y)) : 0);
}

bool blend_fits(const SemiringCode& code, const Blend& how, std::int64_t x, std::int64_t y) {
  ExactSum sum(code.type, code.is_min_plus);
  how.alpha ? sum.add(integer_in(code.type, *how.alpha), x) : sum.add(x);
  if (how.beta) sum.add(integer_in(code.type, *how.beta), y);
  return sum.value().has_value();
}

// Calls `visit(a's, b's, place)` for this rank's entries of a.
template <class Visit>
void for_each_pair(const VectorData& a, const VectorData& b, Visit visit) {
  const SparseArrays& first = a.input();
  const SparseArrays& second = b.input();
  const auto places = first.places.read({0, a.is_sparse() ? first.count : 0});
  const auto own = first.values.read({0, first.count * bytes_of(a.type())});
  const auto others = second.values.read({0, &a == &b ? 0 : second.count * bytes_of(a.type())});
  for (LocalIndex i = 0; i < first.count; ++i) {
    const LocalIndex place = a.is_sparse() ? places[i] : i;
    const std::int64_t value = integer_at(a.type(), own.data(), i);
    visit(value, &a == &b ? value : integer_at(a.type(), others.data(), place), place);
  }
}

[[noreturn]] void refuse_entry(Index index, const char* whole, Type type) {
  refuse_overflow(fmt::format("entry {} of the {}, counted from 0,", index, whole), type);
}

template <IntegerType T>
void require_exact_terms(const SemiringCode& code, const std::vector<Triple<T>>& entries,
                         const VectorData& x, const VectorData& y, const Blend& how,
                         const VectorData* mask) {
  const Context& context = x.grid().context();
  const Communicator& world = context.world();
  const Partition& rows = y.distribution()->partition();
  const PlainSemiring<T> semiring =
      code.is_min_plus ? plain_semiring<MinPlus<T>>() : plain_semiring<PlusTimes<T>>();
  auto sums = world.together(
      [&] { return std::vector(y.distribution()->piece_size(), RowSum<T>(semiring, false)); });
  add_terms(context, entries, rows, x.distribution()->partition(), by_position<T>(x), semiring,
            sums);
  const Buffer<T> old = how.beta ? y.values().as<T>() : Buffer<T>();
  const Buffer<bool> flags = mask != nullptr ? mask->values().as<bool>() : Buffer<bool>();
  const MaskView wanted{mask != nullptr ? flags.data() : nullptr, how.complement};
  world.together([&] {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const std::optional<std::int64_t> sum = sums[i].wide().value();
      if (wanted.allows(i) && !(sum && blend_fits(code, how, *sum, how.beta ? old[i] : 0)))
        refuse_entry(rows.index(world.rank(), i), "product", code.type);
    }
  });
}

class GuardedProduct final : public ProductEngine {
 public:
  GuardedProduct(std::unique_ptr<ProductEngine> product, ProductGuard guard)
      : product_(std::move(product)), guard_(std::move(guard)) {}

  const Plan& plan() const override { return product_->plan(); }

  void multiply(const VectorData& x, VectorData& y, bool transposed, const Blend& how,
                const VectorData* mask) override {
    guard_.require_exact(x, y, transposed, how, mask);
    product_->multiply(x, y, transposed, how, mask);
  }

 private:
  std::unique_ptr<ProductEngine> product_;
  ProductGuard guard_;
};

}  // namespace

double size_bound(const SemiringCode& code, const MatrixData& matrix) {
  double bound = 1;  // That of a missing value.
  for (const Buffer<std::byte>& shard : matrix.block().values) {
    bound = std::max(bound, size_bound(code.type, shard, code.zero, matrix.grid().threads()));
  }
  return matrix.grid().world().max(bound);
}

double most_terms(const MatrixData& matrix, bool transposed) {
  if (transposed) return static_cast<double>(std::min(matrix.rows->size(), matrix.entries));
  const Pattern& pattern = matrix.block().pattern;
  std::size_t longest = 0;
  for (LocalIndex slot = 0; slot < pattern.stored.size(); ++slot)
    longest = std::max(longest, pattern.row_at(slot).size());
  return static_cast<double>(matrix.grid().world().max(longest)) * matrix.grid().shape().columns;
}

void require_exact_sum(const SemiringCode& code, const VectorData& a, const VectorData* b) {
  if (b == nullptr && code.is_min_plus) return;
  const double first = vector_bound(code, a);
  const double second = b != nullptr ? vector_bound(code, *b) : 1;
  const auto terms = static_cast<double>(a.distribution()->size());
  if (surely_fits(bound_of(code.is_min_plus, first, second, terms), code.type)) return;

  ExactSum own(code.type, code.is_min_plus);
  for_each_pair(a, b != nullptr ? *b : a, [&](std::int64_t x, std::int64_t y, LocalIndex) {
    b != nullptr ? own.add(x, y) : own.add(x);
  });
  ExactSum sum(code.type, code.is_min_plus);
  for (const ExactSum& part : a.grid().world().allgather(own)) sum.add(part);
  if (!sum.value()) refuse_overflow(b != nullptr ? "the dot product" : "the sum", code.type);
}

void require_exact_update(const SemiringCode& code, const Blend& how, const VectorData& x,
                          const VectorData& y) {
  if (!how.alpha && !how.beta) return;
  if (surely_fits(blend_bound(code, how, vector_bound(code, x), y), code.type)) return;
  x.grid().world().together([&] {
    for_each_pair(x, how.beta ? y : x, [&](std::int64_t term, std::int64_t old, LocalIndex place) {
      if (!blend_fits(code, how, term, old))
        refuse_entry(y.distribution()->index_at(place), "result", code.type);
    });
  });
}

void ProductGuard::require_exact(const VectorData& x, const VectorData& y, bool transposed,
                                 const Blend& how, const VectorData* mask) {
  require_operands(*matrix_, transposed, x, y, mask);
  std::optional<Side>& side = sides_[transposed ? 1 : 0];
  if (!side || side->version != matrix_->version)
    side = Side{matrix_->version, size_bound(code_, *matrix_), most_terms(*matrix_, transposed)};
  const double plain =
      bound_of(code_.is_min_plus, side->largest, vector_bound(code_, x), side->terms);
  if (surely_fits(blend_bound(code_, how, plain, y), code_.type)) return;

  const Partition& rows = y.distribution()->partition();
  with_integer(code_.type, [&]<class T>(T) {
    if (!side->rows) side->rows = sorted_rows<T>(matrix_->local_entries(), transposed, rows);
    require_exact_terms(code_, std::get<std::vector<Triple<T>>>(*side->rows), x, y, how, mask);
  });
}

std::unique_ptr<ProductEngine> guarded(std::unique_ptr<ProductEngine> product,
                                       std::shared_ptr<const MatrixData> matrix,
                                       const SemiringCode& code) {
  if (!code.can_overflow()) return product;
  return std::make_unique<GuardedProduct>(std::move(product),
                                          ProductGuard(std::move(matrix), code));
}

}  // namespace skerry::detail
