#pragma once

#include "model/graph_shape.hpp"
#include "model/kernel_model.hpp"

namespace skerry::autotune {

class BfsModel final : public KernelModel {
 public:
  explicit BfsModel(const Features& features) : graph_(features) {}

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  bool is_addressable(const Plan& plan) const override;
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;

 private:
  GraphShape graph_;
};

/// The compute and communication of a typical search, added up level by level.
Prediction predict_search(const GraphShape& graph, const Plan& plan, const Hardware& hardware);

}  // namespace skerry::autotune
