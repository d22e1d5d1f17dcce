#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "communication/transfers.hpp"
#include "skerry/detail/vector_data.hpp"

namespace skerry::detail {

/// The entries of a vector that the border of a block touches on one of its sides, and their way
/// to and from the ranks that own them. Only ranks that have something for each other talk, and a
/// round allocates nothing. Between a start and its finish, kernels may use all but `block()`.
class Halo {
 public:
  /// Collective. `owners` have the pieces of `axis`. An index has `width` values side by side.
  Halo(const Grid& grid, const Communicator& owners, const Axis& axis, const Numbering& touched,
       const SemiringCode& code, std::size_t width = 1);

  bool is_remote() const { return owners_.size() > 1; }
  /// The touched entries, by their numbers.
  Bytes& block() { return *block_; }

  /// Fills `block()` from the owners' pieces.
  void start_expand(const Bytes& piece);
  void finish_expand();

  /// Adds `block()` to the owners' pieces.
  void start_fold();
  void finish_fold(Bytes& piece);

 private:
  void start(const Bytes& from, std::span<const Extent> sent, Bytes& to,
             std::span<const Extent> received);
  void finish();

  const Communicator& owners_;
  const SemiringCode& code_;
  VectorKernels& kernels_;
  std::vector<Extent> block_parts_;  // By owner.
  std::vector<Extent> owner_parts_;  // By the rank whose block touches them.
  std::unique_ptr<Array<LocalIndex>> places_;
  std::unique_ptr<Bytes> owned_;  // The values at those places.
  std::unique_ptr<Bytes> block_;
  Transfers transfers_{owners_};
  std::optional<HostView<const std::byte>> outgoing_;
  std::optional<HostView<std::byte>> incoming_;
};

}  // namespace skerry::detail
