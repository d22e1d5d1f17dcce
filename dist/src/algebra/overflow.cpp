#include "algebra/overflow.hpp"

#include <fmt/format.h>

#include "algebra/verdicts.hpp"

namespace skerry::detail {
namespace {

using Integer = std::int64_t;

// Over all ranks. The values stay on their device.
double vector_bound(const SemiringCode& code, const VectorData& vector) {
  const SparseArrays& arrays = vector.input();
  return vector.grid().world().max(
      kernels_for(vector.grid(), code).bound_sizes(code, arrays.values, arrays.count));
}

// Of alpha ⊗ x ⊕ beta ⊗ y, and of x itself.
double blend_bound(const SemiringCode& code, const Blend& how, double x, const VectorData& y) {
  const auto scaled = [&](const Scalar& factor, double size) {
    if (factor.get<Integer>() == code.zero.get<Integer>()) return size;
    return bound_of(code.is_min_plus, std::abs(static_cast<double>(factor.get<Integer>())), size);
  };
  return (how.alpha ? scaled(*how.alpha, x) : x) +
         (how.beta ? scaled(*how.beta, vector_bound(code, y)) : 0);
}

bool blend_fits(const SemiringCode& code, const Blend& how, Integer x, Integer y) {
  ExactSum sum(code.is_min_plus);
  how.alpha ? sum.add(how.alpha->get<Integer>(), x) : sum.add(x);
  if (how.beta) sum.add(how.beta->get<Integer>(), y);
  return sum.value().has_value();
}

// Calls `visit(a's, b's, place)` for this rank's entries of a.
template <class Visit>
void for_each_pair(const VectorData& a, const VectorData& b, Visit visit) {
  const SparseArrays& first = a.input();
  const SparseArrays& second = b.input();
  const auto places = first.places.read({0, a.is_sparse() ? first.count : 0});
  const auto own = first.values.read({0, first.count * sizeof(Integer)});
  const auto others = second.values.read({0, &a == &b ? 0 : second.count * sizeof(Integer)});
  for (LocalIndex i = 0; i < first.count; ++i) {
    const LocalIndex place = a.is_sparse() ? places[i] : i;
    const Integer value = as<Integer>(own.data())[i];
    visit(value, &a == &b ? value : as<Integer>(others.data())[place], place);
  }
}

[[noreturn]] void refuse_entry(Index index, const char* whole) {
  refuse_overflow(fmt::format("entry {} of the {}, counted from 0,", index, whole));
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
  for (const Buffer<std::byte>& shard : matrix.block.values) {
    bound = std::max(bound, size_bound({as<Integer>(shard.data()), shard.size() / sizeof(Integer)},
                                       code.zero.get<Integer>(), matrix.grid().threads()));
  }
  return matrix.grid().world().max(bound);
}

double most_terms(const MatrixData& matrix, bool transposed) {
  if (transposed) return static_cast<double>(std::min(matrix.rows->size(), matrix.entries));
  const Pattern& pattern = matrix.block.pattern;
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
  if (surely_fits(bound_of(code.is_min_plus, first, second, terms))) return;

  ExactSum own(code.is_min_plus);
  for_each_pair(a, b != nullptr ? *b : a, [&](Integer x, Integer y, LocalIndex) {
    b != nullptr ? own.add(x, y) : own.add(x);
  });
  ExactSum sum(code.is_min_plus);
  for (const ExactSum& part : a.grid().world().allgather(own)) sum.add(part);
  if (!sum.value()) refuse_overflow(b != nullptr ? "the dot product" : "the sum");
}

void require_exact_update(const SemiringCode& code, const Blend& how, const VectorData& x,
                          const VectorData& y) {
  if (!how.alpha && !how.beta) return;
  if (surely_fits(blend_bound(code, how, vector_bound(code, x), y))) return;
  x.grid().world().together([&] {
    for_each_pair(x, how.beta ? y : x, [&](Integer term, Integer old, LocalIndex place) {
      if (!blend_fits(code, how, term, old))
        refuse_entry(y.distribution()->index_at(place), "result");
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
  if (surely_fits(blend_bound(code_, how, plain, y))) return;

  const Context& context = matrix_->grid().context();
  const Communicator& world = context.world();
  const Partition& rows = y.distribution()->partition();
  if (!side->rows) side->rows = sorted_rows<Integer>(matrix_->local_entries(), transposed, rows);
  const PlainSemiring<Integer> semiring =
      code_.is_min_plus ? plain_semiring<MinPlus<Integer>>() : plain_semiring<PlusTimes<Integer>>();
  auto sums = world.together([&] {
    return std::vector(y.distribution()->piece_size(), RowSum<Integer>(semiring, false));
  });
  add_terms(context, *side->rows, rows, x.distribution()->partition(), by_position<Integer>(x),
            semiring, sums);
  const Buffer<Integer> old = how.beta ? y.values().as<Integer>() : Buffer<Integer>();
  const Buffer<bool> flags = mask != nullptr ? mask->values().as<bool>() : Buffer<bool>();
  const MaskView wanted{mask != nullptr ? flags.data() : nullptr, how.complement};
  world.together([&] {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const std::optional<Integer> sum = sums[i].wide().value();
      if (wanted.allows(i) && !(sum && blend_fits(code_, how, *sum, how.beta ? old[i] : 0)))
        refuse_entry(rows.index(world.rank(), i), "product");
    }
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
