#pragma once

#include <cstdint>
#include <span>

#include "skerry/detail/io/layout.hpp"
#include "skerry/entries.hpp"

namespace skerry::detail {

/// Collective. Throws the refusal of a doubt that the whole input bears out.
void settle_doubts(std::span<const Doubt> doubts, const Entries& entries, std::uint64_t records);

}  // namespace skerry::detail
