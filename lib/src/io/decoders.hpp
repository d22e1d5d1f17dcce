#pragma once

#include "skerry/detail/io/stream.hpp"

// Each wrapping that a text can come in. A decoder's errors name `path`.
namespace skerry::detail {

bool is_gzip(Stream& stream);
std::unique_ptr<Stream> gunzip(std::unique_ptr<Stream> packed, const std::string& path);

bool is_tar(Stream& stream);
/// The name of the one member that holds the matrix or graph.
std::string main_tar_member(Stream& archive, const std::string& path);
std::unique_ptr<Stream> untar(std::unique_ptr<Stream> archive, const std::string& member,
                              const std::string& path);

bool is_utf16(Stream& stream);
std::unique_ptr<Stream> from_utf16(std::unique_ptr<Stream> wide, const std::string& path);

}  // namespace skerry::detail
