#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

// Numbers as the command's options and reports spell them. For the command; not promised.
namespace skerry {

/// The whole number that `text` spells. Throws an Error that names `what` unless it is one, and
/// lies in [least, most].
std::int64_t parse_integer(std::string_view what, std::string_view text, std::int64_t least,
                           std::int64_t most);

/// The number that `text` spells, which may be infinite. Throws an Error that names `what`
/// otherwise.
double parse_real(std::string_view what, std::string_view text);

/// A count from 1 to `most` such as `1000`, `1.5e9` or `2^30`, which need not be whole. Throws an
/// Error that names `what` otherwise.
double parse_count(std::string_view what, std::string_view text, double most);

/// The bytes in a size such as `512M` or `1.5GiB`; K, M, G and T are powers of 1024. Throws an
/// Error that names `what` unless it is a size of at least 1 and under 10^18 bytes.
std::size_t parse_bytes(std::string_view what, std::string_view text);

/// A size for people, such as `1.5 GiB`.
std::string format_bytes(double bytes);

/// A time for people, such as `2.5 ms`.
std::string format_seconds(double seconds);

}  // namespace skerry
