#pragma once

#include <limits>

#include "model/matrix_models.hpp"

namespace skerry::autotune {

/// What the models of the graph analytics share: each says what a run goes through, and this prices
/// that.
class AnalyticsModel : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<Order> orders() const override { return {Order::natural, Order::degree}; }
  Prediction predict(const Plan& given, const Hardware& hardware) const final;

 protected:
  /// Over a whole run.
  struct Effort {
    double edge_passes;  ///< Over the block's entries, each with a look at the far end.
    double edge_bytes;
    double vertex_passes;  ///< Over the rank's vertices and ghosts.
    Demand per_vertex;     ///< Beyond what finding a row in no order costs.
    double row_jumps;      ///< The share of those visits that come in no order.
    double rounds;         ///< In which the threads, or the host and the device, meet.
    double exchanges;      ///< With the other ranks.
    double ghost_bytes;    ///< For each ghost.
    double ghost_operations;
    double launches = 6;  ///< Of a device's kernels, in a round.
    /// More threads gain nothing.
    double most_threads = std::numeric_limits<double>::infinity();
  };

  virtual Effort effort(const Plan& plan, bool on_device) const = 0;
  /// The grid on which it runs.
  virtual GridShape grid_of(const Plan& plan) const { return plan.grid.value(); }
};

class SsspModel final : public AnalyticsModel {
 public:
  using AnalyticsModel::AnalyticsModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::optional<std::string> scheduled_variant() const override { return "bellman-ford"; }

 private:
  Effort effort(const Plan& plan, bool on_device) const override;
};

class PageRankModel final : public AnalyticsModel {
 public:
  using AnalyticsModel::AnalyticsModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::optional<std::string> scheduled_variant() const override { return "power"; }
  bool may_gain_by_schedule(const Plan& plan) const override;

 private:
  Effort effort(const Plan& plan, bool on_device) const override;
};

class ComponentsModel final : public AnalyticsModel {
 public:
  using AnalyticsModel::AnalyticsModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  bool runs_on(const DeviceInfo& /*device*/) const override { return true; }
  bool variant_runs_on(const std::string& variant, const DeviceInfo& device) const override;

 private:
  Effort effort(const Plan& plan, bool on_device) const override;
};

class GreedyModel final : public AnalyticsModel {
 public:
  GreedyModel(const Features& features, const Workload& workload, bool colors)
      : AnalyticsModel(features, workload), colors_(colors) {}

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  bool runs_on(const DeviceInfo& /*device*/) const override { return true; }

 private:
  Effort effort(const Plan& plan, bool on_device) const override;
  GridShape grid_of(const Plan& plan) const override;

  bool colors_;
};

}  // namespace skerry::autotune
