#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "files/ids/id_piece.hpp"

namespace skerry::detail {

/// The distinct names that one rank owns. Each gets a ticket when it is first seen.
class NameRegistry {
 public:
  struct Sorted {
    NameList names;                     ///< In byte order.
    std::vector<LocalIndex> positions;  ///< Of each among those, by ticket.
  };

  explicit NameRegistry(int threads);
  ~NameRegistry();

  std::size_t bytes() const;

  /// Takes names from a Buffer, each followed by a line feed. The result lasts until the next call.
  std::span<const std::uint64_t> tickets_for(std::string_view lines);

  Sorted sorted() const;

 private:
  class Set;
  struct Share;

  std::size_t set_of(std::uint64_t hash) const;
  std::uint64_t ticket_of(std::size_t set, std::size_t number) const;
  std::string_view name_of(std::uint64_t ticket) const;
  std::size_t shared_start() const;
  void look_up(const char* text, const char* end, Share& share);
  void admit(std::size_t set, Share& share);

  int threads_;
  std::vector<Set> sets_;
  std::vector<Share> shares_;
  std::vector<std::uint64_t> tickets_;
};

}  // namespace skerry::detail
