#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>

#include "files/ids/labels.hpp"
#include "layout/reserved.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/error.hpp"
#include "skerry/ids.hpp"
#include "skerry/text.hpp"

namespace skerry {
namespace {

using detail::IdKind;

// Finds `wanted` among the ranks' ascending keys, of which this rank has `key_at(position)`.
template <class Key, class KeyAt>
Index search(const IdTable& table, Key wanted, KeyAt&& key_at, std::string_view label) {
  const Communicator& world = table.context().world();
  const Partition& partition = table.piece()->partition;
  const std::size_t count = partition.piece_size(world.rank());
  std::size_t low = 0;
  for (std::size_t high = count; low < high;) {
    const std::size_t middle = low + (high - low) / 2;
    if (key_at(middle) < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  const bool here = low < count && key_at(low) == wanted;
  const Index index = world.max(here ? partition.index(world.rank(), low) : unreached);
  if (index != unreached) return index;
  const auto ends = table.labels_of(std::array{Index{0}, table.size() - 1});
  throw Error(Fault::bad_input,
              fmt::format("there is no vertex {} among the input's {}, which run from {} to {}",
                          label, table.size(), ends[0], ends[1]));
}

Index search_number(const IdTable& table, std::uint64_t id, std::string_view label) {
  const detail::IdPiece& piece = *table.piece();
  const auto key_at = [&](std::size_t position) {
    return sort_key(static_cast<std::uint64_t>(piece.numbers[position]), piece.kind);
  };
  return search(table, sort_key(id, piece.kind), key_at, label);
}

template <class T, class Take>
std::vector<T> look_up(const IdTable& table, std::span<const Index> indices, Take&& take) {
  const Context& context = table.context();
  std::vector<T> results = context.world().together([&] {
    detail::parallel_for(
        context.threads(), indices.size(), [&, size = table.size()](std::size_t i) {
          if (indices[i] >= unreached && indices[i] < size) return;
          throw Error(Fault::bad_input,
                      fmt::format("there is no index {} among {} vertices", indices[i], size));
        });
    return detail::filled<T>(context.threads(), indices.size());
  });
  detail::Labels labels(table);
  detail::in_batches(context.world(), context.threads(), indices.size(),
                     [&](std::size_t begin, std::size_t count) {
                       labels.fetch(indices.subspan(begin, count));
                       context.world().together([&] {
                         detail::parallel_for(context.threads(), count, [&](std::size_t i) {
                           take(labels, i, results[begin + i]);
                         });
                       });
                     });
  return results;
}

}  // namespace

IdTable::IdTable(Context context, Index size, std::int64_t first)
    : context_(std::move(context)), size_(size), first_(first) {}

IdTable::IdTable(Context context, std::shared_ptr<const detail::IdPiece> piece)
    : context_(std::move(context)), size_(piece->partition.size()), is_listed_(true) {
  if (size_ > 0) piece_ = std::move(piece);
}

IdTable IdTable::numbered(Context context, Index size, std::int64_t first) {
  return {std::move(context), size, first};
}

IdTable IdTable::listed(Context context, Index size, std::int64_t first) {
  IdTable table(std::move(context), size, first);
  table.is_listed_ = true;
  return table;
}

bool IdTable::has_names() const {
  return piece_ && piece_->kind == IdKind::names;
}

bool IdTable::contradicts(const IdTable& other) const {
  if (!is_listed_ || !other.is_listed_) return false;
  if (size_ != other.size_) return true;
  if (piece_ == other.piece_) return first_ != other.first_;
  const Communicator& world = context_.world();
  const Partition own = Partition::even(size_, world.size());
  bool differs = false;
  detail::in_batches(world, 1, own.piece_size(world.rank()),
                     [&](std::size_t begin, std::size_t count) {
                       auto indices = world.together([&] { return std::vector<Index>(count); });
                       for (std::size_t i = 0; i < count; ++i)
                         indices[i] = own.index(world.rank(), begin + i);
                       const std::vector<std::string> labels = labels_of(indices);
                       if (other.labels_of(indices) != labels) differs = true;
                     });
  return world.any(differs);
}

Index IdTable::index_of(const Vertex& vertex) const {
  if (const auto* id = std::get_if<VertexId>(&vertex.known_by_)) return find(*id);
  if (const auto* name = std::get_if<VertexName>(&vertex.known_by_)) return find(*name);
  const Index index = std::get<Index>(vertex.known_by_);
  detail::require_vertex(index, size_);
  return index;
}

Index IdTable::find(VertexId vertex) const {
  const std::int64_t id = vertex;
  if (has_names()) return find(std::to_string(id));
  if (piece_) return search_number(*this, static_cast<std::uint64_t>(id), std::to_string(id));
  if (size_ == 0) {
    throw Error(Fault::bad_input, fmt::format("there is no vertex {}; the input has none", id));
  }
  const std::int64_t last = first_ + (size_ - 1);
  if (id >= first_ && id <= last) return id - first_;
  throw Error(Fault::bad_input,
              fmt::format("there is no vertex {}; the ids run from {} to {}", id, first_, last));
}

Index IdTable::find(const VertexName& vertex) const {
  const std::string_view text = vertex.text;
  if (has_names()) {
    const auto name_at = [&](std::size_t position) { return piece_->names[position]; };
    const std::string name = detail::with_plain_spaces(text);
    return search(*this, std::string_view(name), name_at, fmt::format("'{}'", text));
  }
  using Limits = std::numeric_limits<std::int64_t>;
  if (!piece_ || piece_->kind == IdKind::signed_numbers) {
    return find(VertexId{parse_integer("a vertex", text, Limits::min(), Limits::max())});
  }
  std::uint64_t id = 0;
  const char* end = text.data() + text.size();
  const auto [stop, failure] = std::from_chars(text.data(), end, id);
  if (failure == std::errc() && stop == end) return search_number(*this, id, text);
  throw Error(Fault::bad_input,
              fmt::format("a vertex must be a whole number from 0 to 2^64 - 1, not '{}'", text));
}

std::vector<VertexId> IdTable::ids_of(std::span<const Index> indices) const {
  if (has_names()) {
    throw Error(Fault::bad_input, "the vertices have names and no ids; ask for their labels");
  }
  return look_up<VertexId>(*this, indices,
                           [](const detail::Labels& labels, std::size_t i, VertexId& id) {
                             id = VertexId{labels.number(i)};
                           });
}

std::vector<VertexId> IdTable::ids_of(const Partition& partition) const {
  const Communicator& world = context_.world();
  auto indices =
      world.together([&] { return std::vector<Index>(partition.piece_size(world.rank())); });
  for (std::size_t position = 0; position < indices.size(); ++position)
    indices[position] = partition.index(world.rank(), position);
  return ids_of(indices);
}

std::vector<std::string> IdTable::labels_of(std::span<const Index> indices) const {
  return look_up<std::string>(*this, indices,
                              [](const detail::Labels& labels, std::size_t i, std::string& text) {
                                labels.append(i, text);
                              });
}

}  // namespace skerry
