#pragma once

#include "model/matrix_models.hpp"

namespace skerry::autotune {

class ApspModel final : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  /// Sources are clustered within a rank, which needs neighbours to stay together.
  std::vector<Order> orders() const override { return {Order::natural}; }
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;

 private:
  void add_searches(const Plan& plan, const Hardware& hardware, Prediction& prediction) const;
  void add_products(const Plan& plan, const Hardware& hardware, Prediction& prediction) const;
};

}  // namespace skerry::autotune
