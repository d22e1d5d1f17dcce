#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "layout/holders.hpp"
#include "skerry/detail/exact_sum.hpp"
#include "skerry/detail/require.hpp"
#include "skerry/detail/value_type.hpp"
#include "skerry/detail/vector_data.hpp"
#include "skerry/error.hpp"

namespace skerry::detail {
namespace {

void require_index(Index index, Index size) {
  if (index >= 0 && index < size) return;
  throw Error(Fault::bad_input,
              fmt::format("the index {} lies outside a vector of {}", index, size));
}

void require_length(const VectorData& vector, std::size_t bytes) {
  const std::size_t count = bytes / bytes_of(vector.type());
  const std::size_t piece = vector.distribution()->piece_size();
  if (count == piece) return;
  throw Error(Fault::bad_input,
              fmt::format("rank {} gives {} values for its {} entries of a vector",
                          vector.grid().world().rank(), count, piece));
}

// Sends entries to their owners, and adds up the repeats if they are numbers. Leaves the values by
// place.
template <class T>
void receive_entries(const Distribution& distribution, std::span<const Index> indices,
                     const T* values, T* by_place, Word* given, bool are_numbers) {
  struct Item {
    LocalIndex position;
    T value;
  };
  const Grid& grid = distribution.grid();
  Router router(grid.world(), grid.threads());
  Carries carries;
  bool repeats = false;
  in_batches(
      grid.world(), grid.threads(), indices.size(), [&](std::size_t begin, std::size_t count) {
        const auto arrived = send_to_holders(
            router, distribution, count, [&](std::size_t i) { return indices[begin + i]; },
            [&](std::size_t i, LocalIndex position) {
              return Item{position, values[begin + i]};
            });
        for (const Item& item : arrived) {
          const LocalIndex place = distribution.place_of(item.position);
          repeats |= test_bit(given, place);
          if (test_bit(given, place)) carries.note(place, by_place[place], item.value);
          by_place[place] = test_bit(given, place) ? plus(by_place[place], item.value) : item.value;
          set_bit(given, place);
        }
      });
  grid.world().together([&] {
    require(are_numbers || !repeats, "an index repeats, and structs cannot be added up");
    carries.require_none();
  });
}

}  // namespace

VectorData::VectorData(Shared distribution, Type type, bool sparse)
    : distribution_(std::move(distribution)), type_(type), sparse_(sparse) {
  if (!distribution_) throw Error(Fault::bad_input, "a vector needs a distribution");
}

// The arrays go before the distribution, which may be the last to keep their device.
VectorData& VectorData::operator=(VectorData&& other) noexcept {
  arrays_ = std::move(other.arrays_);
  distribution_ = std::move(other.distribution_);
  type_ = other.type_;
  sparse_ = other.sparse_;
  is_view_ = other.is_view_;
  is_shown_ = other.is_shown_;
  mirrored_ = other.mirrored_;
  return *this;
}

VectorData VectorData::blank(Shared distribution, Type type) {
  VectorData vector(std::move(distribution), type, false);
  const Grid& grid = vector.grid();
  const std::size_t count = vector.distribution_->piece_size();
  vector.arrays_ = grid.world().together([&] {
    return std::make_unique<SparseArrays>(
        SparseArrays{{grid.device(), 0}, {grid.device(), count * bytes_of(type)}, count});
  });
  return vector;
}

VectorData VectorData::dense(Shared distribution, Type type, Scalar value) {
  VectorData vector = blank(std::move(distribution), type);
  vector.grid().context().require_memory(static_cast<double>(vector.arrays_->values.size()),
                                         "a vector");
  fill(vector.arrays_->values, type, value, vector.grid().threads());
  return vector;
}

VectorData VectorData::view(Shared distribution, Type type, std::span<std::byte> memory) {
  VectorData vector(std::move(distribution), type, false);
  if (vector.distribution_->is_reordered()) {
    throw Error(
        Fault::bad_input,
        "the caller's memory can be viewed only in natural order; use set_piece and values");
  }
  const Grid& grid = vector.grid();
  const bool in_place = grid.plan().device.kind == DeviceKind::cpu;
  grid.world().together([&] {
    require_length(vector, memory.size());
    vector.arrays_ = std::make_unique<SparseArrays>(
        SparseArrays{{grid.device(), 0},
                     in_place ? Bytes(memory) : Bytes(grid.device(), memory.size()),
                     vector.distribution_->piece_size()});
  });
  if (!in_place) vector.mirrored_ = memory;
  vector.is_view_ = true;
  return vector;
}

VectorData VectorData::shown(Shared distribution, Type type) {
  VectorData vector = blank(std::move(distribution), type);
  vector.is_shown_ = true;
  return vector;
}

VectorData VectorData::sparse(Shared distribution, Type type) {
  VectorData vector(std::move(distribution), type, true);
  vector.grid().world().together([&] {
    vector.arrays_ = std::make_unique<SparseArrays>(
        SparseArrays::with_room(vector.grid().device(), type, vector.distribution_->piece_size()));
  });
  return vector;
}

const SparseArrays& VectorData::input() const {
  if (!mirrored_.empty())
    std::ranges::copy(mirrored_, arrays_->values.write({0, mirrored_.size()}).begin());
  return *arrays_;
}

// The caller reads a view without asking, so a device's failure must be told now.
void VectorData::written() {
  if (!mirrored_.empty())
    std::ranges::copy(arrays_->values.read({0, mirrored_.size()}), mirrored_.begin());
  if (is_shown_) arrays_->values.read({0, arrays_->values.size()});
  if (is_view_ || is_shown_) grid().wait();
}

bool VectorData::overlaps(const VectorData& other) const {
  const Bytes& a = arrays_->values;
  const Bytes& b = other.arrays_->values;
  return std::less()(a.data(), b.data() + b.size()) && std::less()(b.data(), a.data() + a.size());
}

void VectorData::set(std::span<const Index> indices, std::span<const std::byte> values) {
  const std::size_t piece = distribution_->piece_size();
  const std::size_t bytes = bytes_of(type_);
  Buffer<std::byte> by_place;
  Buffer<Word> given;
  grid().world().together([&] {
    if (values.size() != indices.size() * bytes) {
      throw Error(Fault::bad_input, fmt::format("{} values do not fit {} indices",
                                                values.size() / bytes, indices.size()));
    }
    for (const Index index : indices) require_index(index, distribution_->size());
    by_place = Buffer<std::byte>(piece * bytes);
    given = Buffer<Word>(words_for(piece));
  });
  with_type(type_, [&]<class T>(T) {
    receive_entries(*distribution_, indices, as<T>(values.data()), as<T>(by_place.data()),
                    given.data(), !is_record(type_));
  });

  const IndexSet places = grid().world().together([&] { return IndexSet(std::move(given)); });
  if (sparse_) {
    arrays_->count = places.size();
    const auto listed = arrays_->places.write({0, places.size()});
    const auto packed = arrays_->values.write({0, places.size() * bytes});
    places.for_each([&](LocalIndex place, LocalIndex slot) {
      listed[slot] = place;
      std::memcpy(&packed[slot * bytes], &by_place[place * bytes], bytes);
    });
    return;
  }
  input();
  {
    const auto all = arrays_->values.update({0, piece * bytes});
    places.for_each([&](LocalIndex place, LocalIndex) {
      std::memcpy(&all[place * bytes], &by_place[place * bytes], bytes);
    });
  }
  written();
}

Scalar VectorData::at(Index index) const {
  require_index(index, distribution_->size());
  Scalar value;
  if (const auto position = distribution_->find(index)) {
    const std::size_t place = distribution_->place_of(*position);
    const std::size_t bytes = bytes_of(type_);
    std::ranges::copy(input().values.read({place * bytes, bytes}), value.bytes.begin());
  }
  grid().wait();
  return grid().world().broadcast(value, distribution_->holder_of(index));
}

void VectorData::require_piece_of(std::size_t count) const {
  grid().world().together([&] { require_length(*this, count * bytes_of(type_)); });
}

void VectorData::set_piece(std::span<const std::byte> by_position) {
  require_piece_of(by_position.size() / bytes_of(type_));
  Buffer<std::byte> held;
  if (const Migration* migration = distribution_->migration()) {
    held = grid().world().together([&] { return Buffer<std::byte>(by_position); });
    migration->to_holders(held.data(), bytes_of(type_));
    by_position = held;
  }
  with_type(type_, [&]<class T>(T) {
    const auto by_place = arrays_->values.write({0, by_position.size()});
    parallel_for(grid().threads(), arrays_->count, [&](std::size_t position) {
      as<T>(by_place.data())[distribution_->place_of(static_cast<LocalIndex>(position))] =
          as<T>(by_position.data())[position];
    });
  });
  written();
}

// Each entry's position, with where it lies in the arrays.
std::vector<std::pair<LocalIndex, LocalIndex>> VectorData::ascending_entries() const {
  std::vector<std::pair<LocalIndex, LocalIndex>> entries(arrays_->count);
  const auto places = arrays_->places.read({0, sparse_ ? entries.size() : 0});
  for (LocalIndex i = 0; i < entries.size(); ++i) {
    entries[i] = sparse_ ? std::pair(distribution_->position_at(places[i]), i)
                         : std::pair(i, distribution_->place_of(i));
  }
  if (sparse_) std::ranges::sort(entries);
  return entries;
}

// A copy of a sparse vector in which each rank holds the entries that it owns.
VectorData VectorData::with_owners() const {
  const std::vector<Index> indices = grid().world().together([&] {
    std::vector<Index> held;
    for (const auto& [position, at] : ascending_entries())
      held.push_back(distribution_->migration()->index_at(position));
    return held;
  });
  VectorData copy =
      sparse(std::make_shared<Distribution>(grid(), distribution_->partition()), type_);
  copy.set(indices, held_values());
  return copy;
}

std::vector<Index> VectorData::indices() const {
  if (sparse_ && distribution_->migration() != nullptr) return with_owners().indices();
  return grid().world().together([&] {
    std::vector<Index> indices;
    for (const auto& [position, at] : ascending_entries()) {
      indices.push_back(distribution_->partition().index(grid().world().rank(), position));
    }
    grid().device().wait();
    return indices;
  });
}

Buffer<std::byte> VectorData::values() const {
  const Migration* migration = distribution_->migration();
  if (sparse_ && migration != nullptr) return with_owners().values();
  Buffer<std::byte> values = held_values();
  if (migration != nullptr) migration->to_owners(values.data(), bytes_of(type_));
  return values;
}

Buffer<std::byte> VectorData::held_values() const {
  return grid().world().together([&] {
    const std::size_t bytes = bytes_of(type_);
    Buffer<std::byte> values(arrays_->count * bytes);
    const auto stored = input().values.read({0, values.size()});
    with_type(type_, [&]<class T>(T) {
      T* next = as<T>(values.data());
      const T* from = as<T>(stored.data());
      if (sparse_) {
        for (const auto& [position, at] : ascending_entries()) *next++ = from[at];
        return;
      }
      parallel_for(grid().threads(), arrays_->count, [&](std::size_t position) {
        next[position] = from[distribution_->place_of(static_cast<LocalIndex>(position))];
      });
    });
    grid().device().wait();
    return values;
  });
}

void fill(Bytes& array, Type type, Scalar value, int threads) {
  const HostView<std::byte> bytes = array.write({0, array.size()});
  with_type(type, [&]<class T>(T) {
    parallel_for(threads, bytes.size() / sizeof(T),
                 [&](std::size_t i) { as<T>(bytes.data())[i] = value.get<T>(); });
  });
}

void require_same_size(const VectorData& a, const VectorData& b) {
  if (a.distribution()->size() == b.distribution()->size()) return;
  throw Error(Fault::bad_input, fmt::format("a vector of {} does not fit a distribution of {}",
                                            a.distribution()->size(), b.distribution()->size()));
}

void require_layout(const char* name, const Distribution& found, const Distribution& wanted,
                    const std::function<std::string()>& what) {
  if (found.is_like(wanted)) return;
  if (found.size() != wanted.size()) {
    throw Error(Fault::bad_input, fmt::format("{} has {} entries, but needs {} to fit {}", name,
                                              found.size(), wanted.size(), what()));
  }
  if (!found.grid().is_like(wanted.grid())) {
    throw Error(Fault::bad_input, fmt::format("{} lies on {}, but {} on {}; redistribute it", name,
                                              found.grid().description(), what(),
                                              wanted.grid().description_after(found.grid())));
  }
  throw Error(Fault::bad_input,
              fmt::format("{} has another distribution than {}; redistribute it", name, what()));
}

}  // namespace skerry::detail
