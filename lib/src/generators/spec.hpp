#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "skerry/generator.hpp"

namespace skerry::detail {

/// The settings after the colon of a generator's text. Each is taken once, so that those left
/// over can be refused.
class Spec {
 public:
  explicit Spec(std::string_view text);

  /// A setting with no `fallback` is required. The empty key is the setting without an `=`.
  std::string take(const std::string& key);
  std::optional<std::string> take_if_given(const std::string& key);
  std::int64_t integer(const std::string& key, std::int64_t least, std::int64_t most,
                       std::optional<std::int64_t> fallback = std::nullopt);
  double fraction(const std::string& key);

  int scale();
  std::uint64_t seed();
  bool directed() { return integer("directed", 0, 1, 0) == 1; }

  void refuse_leftovers() const;
  [[noreturn]] void refuse(std::string_view reason) const;

 private:
  std::string text_;
  std::map<std::string, std::string> settings_;
  std::vector<std::string> known_;
};

/// Where a generator puts its tuples. Without arrays it just counts them.
class TupleSink {
 public:
  TupleSink(Tuple* tuples, double* values) : tuples_(tuples), values_(values) {}

  bool wants_values() const { return values_ != nullptr; }
  std::size_t count() const { return count_; }

  void add(Index row, Index column, double value) {
    if (tuples_ != nullptr) tuples_[count_] = Tuple(row, column);
    if (values_ != nullptr) values_[count_] = value;
    ++count_;
  }

 private:
  Tuple* tuples_;
  double* values_;
  std::size_t count_ = 0;
};

/// A Generator from a model, which has a `shape()` and can `emit(unit, sink)`. If its units are
/// `single_tuples`, they need no counting.
template <class Model>
class GeneratorOf final : public Generator {
 public:
  explicit GeneratorOf(Model model) : Generator(model.shape()), model_(std::move(model)) {}

  std::size_t count(Index first, Index last) const override {
    if constexpr (Model::single_tuples) return static_cast<std::size_t>(last - first);
    return emit(first, last, {nullptr, nullptr});
  }

  void fill(Index first, Index last, Tuple* tuples, double* values) const override {
    emit(first, last, {tuples, values});
  }

 private:
  std::size_t emit(Index first, Index last, TupleSink sink) const {
    for (Index unit = first; unit < last; ++unit) model_.emit(unit, sink);
    return sink.count();
  }

  Model model_;
};

std::unique_ptr<Generator> make_kronecker(Spec& spec);
std::unique_ptr<Generator> make_uniform(Spec& spec);
std::unique_ptr<Generator> make_ssca2(Spec& spec);
std::unique_ptr<Generator> make_mesh(Spec& spec);
std::unique_ptr<Generator> make_random(Spec& spec);
/// The same graph unless the spec asks for a `tail`.
std::unique_ptr<Generator> with_tail(std::unique_ptr<Generator> graph, Spec& spec);

}  // namespace skerry::detail
