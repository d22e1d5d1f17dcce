// A list of indices is a matrix P with one entry in each row. Extraction is then P·A·Qᵀ, and
// assigning puts Pᵀ·A·Q in place (Buluç and Gilbert, 2012), on any grid and device. The entries of
// P and Q are zero bits, and the products take their "or", so they move values of any type. One
// rank's CPU copies the rows instead.

#include "skerry/submatrices.hpp"

#include <fmt/format.h>

#include "algebra/blocks.hpp"
#include "algebra/entrywise/sides.hpp"
#include "layout/assembly.hpp"
#include "skerry/detail/extraction.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/matrix_product.hpp"

namespace skerry {
namespace detail {
namespace {

const char* name_of(Along along) {
  return along == Along::rows ? "row" : "column";
}

// This rank's share of a list, in order.
Buffer<Index> listed_indices(const MatrixData& matrix, Along along, const VectorData& list) {
  require_same_grid(matrix, list.grid(), fmt::format("the list of {}s", name_of(along)));
  Buffer<Index> indices = list.values().as<Index>();
  const Index size = side_of(matrix, along)->size();
  list.grid().world().together([&] {
    for (const Index index : indices) {
      if (index >= 0 && index < size) continue;
      throw Error(Fault::bad_input,
                  fmt::format("the {} index {} lies outside a {} x {} matrix", name_of(along),
                              index, matrix.rows->size(), matrix.columns->size()));
    }
  });
  return indices;
}

// P or Pᵀ, whose one side lies as `own` and whose other as `indexed`.
SharedMatrix selector(const MatrixData& like, const VectorData& list, const Buffer<Index>& indices,
                      const SharedDistribution& own, const SharedDistribution& indexed,
                      bool transposed) {
  const Communicator& world = like.grid().world();
  Entries entries{like.grid().context(), own->size(), indexed->size()};
  world.together([&] {
    entries.tuples = Buffer<Tuple>(indices.size());
    entries.values = Buffer<double>(indices.size());
    for (std::size_t i = 0; i < indices.size(); ++i)
      entries.tuples[i] = {list.distribution()->partition().index(world.rank(), i), indices[i]};
  });
  auto matrix = std::make_shared<MatrixData>(
      MatrixData{like.type,
                 transposed ? indexed : own,
                 transposed ? own : indexed,
                 {.transposed = transposed, .shard_bytes = like.options.shard_bytes}});
  matrix->drops_idle = true;
  matrix->set_block(assemble_block(entries, *matrix));
  return matrix;
}

SharedMatrix moved_through(const SharedMatrix& a, const SharedMatrix& b) {
  return prepare_matrix_product(a, b, bitwise_code(a->type), {})->result();
}

// For each place of `own`, the place that it takes its entries from.
Buffer<LocalIndex> source_places(const Distribution& own, const Distribution& indexed,
                                 const Buffer<Index>* indices) {
  Buffer<LocalIndex> places(own.active_places());
  parallel_for(own.grid().threads(), places.size(), [&](std::size_t i) {
    const auto place = static_cast<LocalIndex>(i);
    places[i] = indices == nullptr
                    ? place
                    : indexed.place_of(static_cast<LocalIndex>((*indices)[own.position_at(place)]));
  });
  return places;
}

// One side of an extraction.
struct Choice {
  Choice(const MatrixData& a, Along along, const VectorData* given)
      : list(given),
        indices(given != nullptr ? listed_indices(a, along, *given) : Buffer<Index>()),
        indexed(side_of(a, along)),
        own(given != nullptr ? without_idle(given->distribution()) : indexed) {}

  Buffer<LocalIndex> places() const {
    return source_places(*own, *indexed, list != nullptr ? &indices : nullptr);
  }

  const VectorData* list;
  Buffer<Index> indices;
  SharedDistribution indexed;
  SharedDistribution own;
};

SharedMatrix copied_rows(const MatrixData& a, const Choice& rows, const Choice& columns) {
  const MatrixData like{a.type, rows.own, columns.own, a.options};
  return matrix_like(like, a.grid().world().together([&] {
    const BlockForm shape{Axis::of(1, rows.own->active_places()),
                          Axis::of(1, columns.own->active_places()), a.type, a.panel_limit()};
    const bool has_columns = columns.list != nullptr;
    const Buffer<LocalIndex> sources = has_columns ? columns.places() : Buffer<LocalIndex>();
    return std::make_shared<LocalMatrix>(
        a.type, extracted(a.block(), rows.places(), has_columns ? &sources : nullptr, shape,
                          a.grid().threads()));
  }));
}

// `mark` at the indices that are listed, and 0 at the others.
VectorData marks_of(const SharedDistribution& side, Along along, const Buffer<Index>* indices,
                    Index mark) {
  VectorData marks = VectorData::dense(side, Type::i64, Scalar(indices != nullptr ? 0 : mark));
  if (indices == nullptr) return marks;
  const Communicator& world = side->grid().world();
  const auto each = world.together([&] { return std::vector<Index>(indices->size(), mark); });
  marks.set(*indices, std::as_bytes(std::span(each)));
  const Buffer<Index> sums = marks.values().as<Index>();
  world.together([&] {
    for (std::size_t i = 0; i < sums.size(); ++i) {
      if (std::abs(sums[i]) <= 1) continue;
      throw Error(Fault::bad_input,
                  fmt::format("the {} index {} is assigned to twice", name_of(along),
                              side->partition().index(world.rank(), i)));
    }
  });
  return marks;
}

// They have no place in common.
NewMatrix united(SharedMatrix a, SharedMatrix b) {
  const ExpressionCode& either = second_operand(a->type);
  return join_entries(std::move(a), std::move(b), Join::either, {either}, {});
}

}  // namespace

NewMatrix extract_entries(const SharedMatrix& matrix, const VectorData* row_list,
                          const VectorData* column_list, const MaskOptions& options) {
  SharedMatrix a = operand_of(matrix);
  const Choice rows(*a, Along::rows, row_list);
  const Choice columns(*a, Along::columns, column_list);
  if (a->grid().world().size() == 1 && a->grid().plan().device.kind == DeviceKind::cpu) {
    a = copied_rows(*a, rows, columns);
  } else {
    if (row_list != nullptr)
      a = moved_through(selector(*a, *row_list, rows.indices, rows.own, rows.indexed, false), a);
    if (column_list != nullptr)
      a = moved_through(
          a, selector(*a, *column_list, columns.indices, columns.own, columns.indexed, true));
  }
  a = operand_of(std::move(a), options);
  if (a == matrix) return apply_to_entries(a, {second_operand(a->type)}, {});
  return matrix_like(*a, a->local);
}

NewMatrix assign_entries(const SharedMatrix& target, const VectorData* rows,
                         const VectorData* columns, const SharedMatrix& source,
                         const MaskOptions& options) {
  const SharedMatrix c = operand_of(target);
  SharedMatrix a = operand_of(source);
  const Index height = rows != nullptr ? rows->distribution()->size() : c->rows->size();
  const Index width = columns != nullptr ? columns->distribution()->size() : c->columns->size();
  if (a->rows->size() != height || a->columns->size() != width) {
    throw Error(Fault::bad_input,
                fmt::format("a {} x {} matrix cannot be assigned to {} rows and {} columns",
                            a->rows->size(), a->columns->size(), height, width));
  }
  require_same_grid(*a, c->grid(), "C");
  if (options.mask.data()) require_same_shape(*c, *options.mask.data(), "the mask");

  const auto place_along = [&](Along along, const VectorData* list, Index mark) {
    const SharedDistribution& side = side_of(*c, along);
    if (list == nullptr) return marks_of(side, along, nullptr, mark);
    const Buffer<Index> indices = listed_indices(*c, along, *list);
    VectorData marks = marks_of(side, along, &indices, mark);
    const bool by_row = along == Along::rows;
    const SharedMatrix p =
        selector(*a, *list, indices, side_of(*a, along), without_idle(side), by_row);
    a = by_row ? moved_through(p, a) : moved_through(a, p);
    return marks;
  };
  const VectorData row_marks = place_along(Along::rows, rows, -1);
  const VectorData column_marks = place_along(Along::columns, columns, 1);
  const SideValues row_keys(*c, Along::rows, &row_marks);
  const SideValues column_keys(*c, Along::columns, &column_marks);
  NewMatrix result =
      united(entries_in_band(*c, {2, 2, true, row_keys.input(), column_keys.input()}), a);
  if (!options.mask.data() && !options.complement) return result;
  SharedMatrix allowed = operand_of(result, options);
  return united(std::move(allowed), operand_of(c, {options.mask, !options.complement}));
}

}  // namespace detail

const detail::VectorData* Indices::on(const Grid& grid) {
  if (!whole_) return spread_ != nullptr ? &spread_->data() : nullptr;
  const Communicator& world = grid.world();
  std::uint64_t hash = whole_->size();
  for (const Index index : *whole_) hash = detail::mix(hash + static_cast<std::uint64_t>(index));
  detail::require(world.min(hash) == world.max(hash),
                  "the ranks give different lists of indices; give one that is spread as a Vector");
  const Partition partition = Partition::even(std::ssize(*whole_), world.size());
  Vector<Index>& own = own_.emplace(std::make_shared<const Distribution>(grid, partition));
  own.set_piece(std::span(*whole_).subspan(detail::to_size(partition.index(world.rank(), 0)),
                                           partition.piece_size(world.rank())));
  return &own.data();
}

}  // namespace skerry
