#include "algebra/halo.hpp"

#include <numeric>

namespace skerry::detail {

Halo::Halo(const Grid& grid, const Communicator& owners, const Axis& axis, const Numbering& touched,
           const SemiringCode& code, std::size_t width)
    : owners_(owners), code_(code), kernels_(kernels_for(grid, code)) {
  for (int piece = 0; piece < axis.pieces; ++piece) {
    const Extent numbers = touched.numbers_in(axis, piece);
    block_parts_.push_back({numbers.offset * width, numbers.count * width});
  }
  owner_parts_ = owners.announce(block_parts_);
  const std::size_t owned = owner_parts_.back().end();
  const std::size_t bytes = bytes_of(code.type);
  const Buffer<LocalIndex> wanted = grid.world().together([&] {
    places_ = std::make_unique<Array<LocalIndex>>(grid.device(), owned);
    owned_ = std::make_unique<Bytes>(grid.device(), is_remote() ? owned * bytes : 0);
    block_ = std::make_unique<Bytes>(grid.device(), touched.size() * width * bytes);
    Buffer<LocalIndex> places(touched.size() * width);
    touched.set().for_each([&](LocalIndex index, LocalIndex number) {
      LocalIndex* first = &places[number * width];
      std::iota(first, first + width, static_cast<LocalIndex>(axis.place_of(index) * width));
    });
    return places;
  });
  owners.all_to_all(wanted.data(), block_parts_, places_->write({0, owned}).data(), owner_parts_);
}

void Halo::start_expand(const Bytes& piece) {
  kernels_.gather(code_, piece, *places_, {0, places_->size()}, is_remote() ? *owned_ : *block_);
  if (is_remote()) start(*owned_, owner_parts_, *block_, block_parts_);
}

void Halo::finish_expand() {
  if (is_remote()) finish();
}

void Halo::start_fold() {
  if (is_remote()) start(*block_, block_parts_, *owned_, owner_parts_);
}

// Two blocks may both have a term for one place, so they take turns.
void Halo::finish_fold(Bytes& piece) {
  if (is_remote()) finish();
  for (const Extent part : owner_parts_)
    kernels_.scatter(code_, is_remote() ? *owned_ : *block_, *places_, part, true, piece);
}

void Halo::start(const Bytes& from, std::span<const Extent> sent, Bytes& to,
                 std::span<const Extent> received) {
  const std::span<const std::byte> outgoing = outgoing_.emplace(from.read({0, from.size()}));
  const std::span<std::byte> incoming = incoming_.emplace(to.write({0, to.size()}));
  transfers_.all_to_all(outgoing.data(), sent, incoming.data(), received, bytes_of(code_.type));
}

void Halo::finish() {
  transfers_.wait();
  outgoing_.reset();
  incoming_.reset();
}

}  // namespace skerry::detail
