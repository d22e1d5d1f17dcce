#pragma once

#include "model/kernel_model.hpp"

namespace skerry::autotune {

/// What a plan's device has to offer a kernel. A hybrid has the variants of both its processors.
class Offer {
 public:
  /// `device` is one of a node's `count`, or null for the CPU.
  Offer(const KernelModel& model, Kernel kernel, const Profile& profile,
        const DeviceProfile* device, int count, const Launch& launch, const Plan& plan);

  /// With the figures that the kernels go by.
  void fill_in(Tuning& tuning) const;
  std::vector<std::string> variants(const PlanOptions& requested) const;
  /// For the plan's variant and order. A variant that is asked for gets no schedule unasked.
  std::vector<std::optional<Schedule>> schedules(const Plan& plan,
                                                 const PlanOptions& requested) const;
  Prediction predict(const Plan& plan) const;

 private:
  bool has(const std::string& variant, DeviceKind kind) const;
  Prediction predict_on(const Hardware& hardware, const Plan& plan) const;

  const KernelModel& model_;
  DeviceKind kind_;
  bool splits_rows_;
  Hardware hardware_;
  std::optional<Hardware> cpu_;  // Of a hybrid.
};

}  // namespace skerry::autotune
