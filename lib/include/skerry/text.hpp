#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace skerry {

/// The whole number that `text` spells. Throws an Error that names `what` unless it is one, and
/// lies in [least, most].
std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t least,
                           std::int64_t most);

/// The bytes in a size such as `512M` or `1.5GiB`; K, M, G and T are powers of 1024.
std::size_t parse_bytes(std::string_view what, std::string_view text);

/// A size for people, such as `1.5 GiB`.
std::string format_bytes(double bytes);

}  // namespace skerry
