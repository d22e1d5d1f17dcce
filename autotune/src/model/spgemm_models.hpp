#pragma once

#include "model/matrix_models.hpp"

namespace skerry::autotune {

class SpgemmModel final : public MatrixModel {
 public:
  using MatrixModel::MatrixModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::vector<Order> orders() const override { return {Order::natural, Order::degree}; }
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;
  bool is_addressable(const Plan& plan) const override;
  bool repeats_another(const Plan& plan) const override;

 private:
  /// Of what one rank makes.
  struct Size {
    double mean;  ///< Entries in a row of B.
    double hubs;  ///< How many times longer a row is that a term names.
    double terms;
    double entries;
  };

  Size size_of(const BlockShare& block, int layers) const;
};

class TrianglesModel final : public MatrixModel {
 public:
  TrianglesModel(const Features& features, const Workload& workload)
      : MatrixModel(features, {.runs = workload.runs, .value_bytes = 0}) {}

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::vector<Order> orders() const override { return {Order::degree}; }
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;
};

class ChainModel final : public KernelModel {
 public:
  explicit ChainModel(const Features& features) : factors_(features.vertices) {}

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::vector<Order> orders() const override { return {Order::natural}; }
  bool is_addressable(const Plan& /*plan*/) const override { return true; }
  Prediction predict(const Plan& plan, const Hardware& hardware) const override;

 private:
  double factors_;
};

}  // namespace skerry::autotune
