#pragma once

#include <string>

#include "skerry/detail/io/binary_header.hpp"
#include "skerry/detail/io/file.hpp"
#include "skerry/output.hpp"

// Skerry's own format, `.skb`. Both functions are collective.
namespace skerry::detail {

Entries read_binary(const Context& context, const Source& source, bool with_values);
void write_binary(const Entries& entries, const Output& output);

}  // namespace skerry::detail
