#pragma once

#include "skerry/detail/io/stream.hpp"

// The wrappings that a text can come in. Each function passes on a text that lacks its wrapping as
// it is, and sets `decoded` otherwise.
namespace skerry::detail {

Text gunzipped(const Source& source);
/// Out of gzip, xz, zstd, bzip2, tar and zip.
Text unpacked(const Source& source);
/// From UTF-16 or UTF-32. Errors call the text `name`.
Text as_utf8(Text text, const std::string& name);

}  // namespace skerry::detail
