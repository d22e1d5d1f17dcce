#pragma once

#include <cstddef>
#include <span>

#include "skerry/communicator.hpp"

namespace skerry::detail {

/// How many ranks should stand in a row for a relay. Those of a node do if there are several of
/// both, so that the first hop stays in its memory. It is 1 if the ranks are too few.
int relay_width(const Communicator& ranks);

/// Collective. The same as `Communicator::all_to_all`, in bytes and for parts that lie back to
/// back. The ranks stand in rows of `width`, which must divide their number. Each part goes along
/// its row to the column of its receiver, and then along that: twice the bytes in far fewer
/// messages.
void relay_all_to_all(const Communicator& ranks, int width, const std::byte* outgoing,
                      std::span<const Extent> sent, std::byte* incoming,
                      std::span<const Extent> received);

/// Collective. An all-to-all of parts that lie back to back, relayed if they are many and small.
void exchange_parts(const Communicator& ranks, const void* outgoing, std::span<const Extent> sent,
                    void* incoming, std::span<const Extent> received, std::size_t item_bytes);

}  // namespace skerry::detail
