#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

#include "skerry/index.hpp"

// The three things that a vertex is known by: its *id* or its *name* in the input, and its *index*
// from 0 to n − 1, in the order of those.
namespace skerry {

/// A vertex as the input numbers it. It reads as a number, and any integer but an `Index` becomes
/// one by itself; for a `std::int64_t` that is an id, write `VertexId{number}`. An id from 2^63 up
/// has the same bits as its unsigned self.
class VertexId {
 public:
  VertexId() = default;
  template <std::integral Number>
  constexpr explicit(std::same_as<Number, Index>) VertexId(Number number)
      : number_(static_cast<std::int64_t>(number)) {}

  constexpr operator std::int64_t() const { return number_; }
  constexpr VertexId& operator++() {
    ++number_;
    return *this;
  }
  constexpr VertexId operator++(int) { return VertexId{number_++}; }

 private:
  std::int64_t number_ = 0;
};

/// A vertex's name, or its id as text. Any string becomes one.
struct VertexName {
  template <class Text>
  requires std::convertible_to<const Text&, std::string_view> VertexName(const Text& name)
      : text(std::string_view(name)) {}

  std::string text;
};

/// The parameter of a call that takes a vertex by any of them. A bare integer is an index.
class Vertex {
 public:
  template <std::integral Number>
  Vertex(Number index) : known_by_(std::in_place_type<Index>, static_cast<Index>(index)) {}
  Vertex(VertexId id) : known_by_(id) {}
  template <class Text>
  requires std::convertible_to<const Text&, std::string_view> Vertex(const Text& name)
      : known_by_(VertexName(name)) {}

 private:
  friend class IdTable;
  std::variant<Index, VertexId, VertexName> known_by_;
};

}  // namespace skerry

template <>
struct std::hash<skerry::VertexId> : std::hash<std::int64_t> {};
