#pragma once

#include <limits>

#include "model/operator_model.hpp"

// Each graph algorithm's variants, and how often they call the operators.
namespace skerry::autotune {

class SsspModel final : public OperatorModel {
 public:
  using OperatorModel::OperatorModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::optional<std::string> scheduled_variant() const override { return "bellman-ford"; }

 private:
  std::vector<Effort> efforts(const Plan& plan, bool on_device) const override;
};

class PageRankModel final : public OperatorModel {
 public:
  using OperatorModel::OperatorModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  std::optional<std::string> scheduled_variant() const override { return "power"; }
  bool may_gain_by_schedule(const Plan& plan) const override;

 private:
  std::vector<Effort> efforts(const Plan& plan, bool on_device) const override;
};

class ComponentsModel final : public OperatorModel {
 public:
  using OperatorModel::OperatorModel;

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  bool runs_on(const DeviceInfo& /*device*/) const override { return true; }
  bool variant_runs_on(const std::string& variant, const DeviceInfo& device) const override;

 private:
  std::vector<Effort> efforts(const Plan& plan, bool on_device) const override;
};

class GreedyModel final : public OperatorModel {
 public:
  GreedyModel(const Features& features, const Workload& workload, bool colors)
      : OperatorModel(features, workload), colors_(colors) {}

  std::vector<std::string> variants(const std::optional<std::string>& asked,
                                    DeviceKind device) const override;
  bool runs_on(const DeviceInfo& /*device*/) const override { return true; }

 private:
  std::vector<Effort> efforts(const Plan& plan, bool on_device) const override;

  bool colors_;
};

}  // namespace skerry::autotune
