#pragma once

#include "model/matrix_models.hpp"
#include "skerry/operator_use.hpp"

namespace skerry::autotune {

/// Prices a graph algorithm by the operators that it calls: by default those of the workload.
class OperatorModel : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::vector<Order> orders() const override { return {Order::natural, Order::degree}; }
  bool runs_on(const DeviceInfo& device) const override;
  Prediction predict(const Plan& plan, const Hardware& hardware) const final;

 protected:
  /// What the calls of one operator, or of a fused kernel, go through in a whole run.
  struct Effort {
    double edge_passes = 0;  ///< Over the block's entries, each with a look at the far end.
    double edge_bytes = 0;
    double vertex_passes;    ///< Over the rank's vertices and ghosts.
    Demand per_vertex;       ///< Beyond what finding a row in no order costs.
    double row_jumps = 0;    ///< The share of those visits that come in no order.
    double rounds;           ///< In which the threads, or the host and the device, meet.
    double exchanges;        ///< With the other ranks.
    double ghost_bytes = 0;  ///< For each ghost.
    double ghost_operations = 0;
    double busy_sources = 1;       ///< The share of the sources' ghosts that get messages.
    double launches = 6;           ///< Of a device's kernels, in a round.
    bool has_thin_rounds = false;  ///< Which a device runs in one launch, on a single rank.
    /// More threads gain nothing.
    double most_threads = std::numeric_limits<double>::infinity();
    Operator kind = Operator::advance;  ///< Whose weights and messages it has.
  };

  virtual std::vector<Effort> efforts(const Plan& plan, bool on_device) const;
  Effort effort_of(const OperatorUse& use, const Plan& plan, bool on_device) const;

 private:
  void add(const Effort& run, const Plan& plan, const Hardware& hardware,
           Prediction& prediction) const;
};

}  // namespace skerry::autotune
