#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>

#include "skerry/detail/local_matrix.hpp"
#include "skerry/distribution.hpp"
#include "skerry/entries.hpp"
#include "skerry/matrix_options.hpp"

namespace skerry::detail {

/// A Matrix of any type.
struct MatrixData {
  Type type;
  std::shared_ptr<const Distribution> rows;
  std::shared_ptr<const Distribution> columns;
  MatrixOptions options;
  bool made_symmetric = false;
  SharedBlock local{};
  Index entries = 0;
  std::uint64_t version = 0;  ///< Of the values.
  bool drops_idle = false;    ///< Whether entries at idle indices are left out, and no Error.
  /// While the operation exists whose result this is, it gives it the values that are due.
  std::weak_ptr<const std::function<void()>> renewal{};

  const Grid& grid() const { return rows->grid(); }
  /// The host's copy of this rank's block, which the first call may have to bring.
  const Block<std::byte>& block() const { return local->on_host(); }
  /// Whether there is one rank, whose device takes this as one shard of fewer entries.
  bool is_whole_on_device(std::size_t limit) const;
  /// The most entries in a shard.
  std::size_t shard_limit() const;
  /// The same where values are needed, if only ones.
  std::size_t panel_limit() const;

  // These are collective.
  /// Takes this rank's block, and counts the entries of all.
  void set_block(Block<std::byte> own);
  void set_block(SharedBlock own);
  void bring_up_to_date() const {
    if (const auto renew = renewal.lock()) (*renew)();
  }
  double imbalance() const;
  bool is_symmetric() const;
  Entries local_entries() const;
  Buffer<std::byte> local_values() const;
};

std::shared_ptr<MatrixData> make_matrix(Type type, const Entries& entries, const Plan& plan,
                                        MatrixOptions options);
std::shared_ptr<MatrixData> make_matrix(Type type, const Entries& entries,
                                        std::shared_ptr<const Distribution> rows,
                                        std::shared_ptr<const Distribution> columns,
                                        MatrixOptions options);

void write_matrix(const MatrixData& matrix, const std::string& path);

struct ValueRoutes;
std::shared_ptr<const ValueRoutes> find_routes(const std::shared_ptr<MatrixData>& matrix,
                                               const Entries& entries);
void replace_values(MatrixData& matrix, const ValueRoutes& routes,
                    std::span<const std::byte> values);
void replace_values(MatrixData& matrix, const std::shared_ptr<const MatrixData>& values);

}  // namespace skerry::detail
