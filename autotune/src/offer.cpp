#include "offer.hpp"

#include <algorithm>

#include "model/ledger.hpp"
#include "skerry/detail/schedule/settings.hpp"

namespace skerry::autotune {
namespace {

ProcessorFigures figures_of(const Processor& processor, double step) {
  const auto seconds = [&](const Demand& demand) {
    constexpr WorkingSets uncached{0, 64 << 20, 0};
    return processor.seconds(demand, uncached, processor.threads());
  };
  return {1 / seconds({.bytes = 1}), seconds({.vertex = 1}), step};
}

}  // namespace

Offer::Offer(const KernelModel& model, Kernel kernel, const Profile& profile,
             const DeviceProfile* device, int count, const Launch& launch, const Plan& plan)
    : model_(model),
      kind_(plan.device.kind),
      splits_rows_(splits_rows(kernel)),
      hardware_(profile, device, count, launch, plan) {
  if (kind_ == DeviceKind::hybrid) cpu_.emplace(profile, nullptr, 1, launch, plan);
}

void Offer::fill_in(Tuning& tuning) const {
  const Processor& host = hardware_.host;
  tuning.figures = host.figures();
  tuning.figures.shared_cache = hardware_.processor.figures().shared_cache;
  if (!cpu_) return;
  constexpr double large = 2 << 20;
  const Processor& device = hardware_.processor;
  Sharing& sharing = tuning.sharing;
  sharing.hand_over_latency = device.hand_over(0);
  sharing.hand_over_rate = large / std::max(device.hand_over(large) - device.hand_over(0), 1e-9);
  sharing.cpu = figures_of(host, host.launch(host.threads()));
  sharing.device = figures_of(device, sharing.hand_over_latency + device.launch(1));
}

std::vector<std::string> Offer::variants(const PlanOptions& requested) const {
  if (const auto scheduled = model_.scheduled_variant();
      scheduled && detail::is_scheduled(requested.tuning) && !requested.variant)
    return {*scheduled};
  if (!cpu_) return model_.variants(requested.variant, kind_);
  std::vector<std::string> names = model_.variants(requested.variant, DeviceKind::opencl);
  if (requested.tuning.sharing.cpu_share && !requested.variant) {
    std::erase_if(names, [&](const std::string& name) { return !has(name, DeviceKind::cpu); });
    return names;
  }
  for (const std::string& name : model_.variants(requested.variant, DeviceKind::cpu)) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::vector<std::optional<Schedule>> Offer::schedules(const Plan& plan,
                                                      const PlanOptions& requested) const {
  const std::optional<std::string> scheduled = model_.scheduled_variant();
  if (!scheduled || requested.tuning.schedule) return {requested.tuning.schedule};
  if (requested.variant || plan.variant != scheduled || !model_.may_gain_by_schedule(plan))
    return {Schedule::none};
  return {Schedule::none, Schedule::cache_fit_queue};
}

Prediction Offer::predict(const Plan& plan) const {
  if (!cpu_ || !has(plan.variant, DeviceKind::cpu)) return predict_on(hardware_, plan);
  Prediction on_cpu = predict_on(*cpu_, plan);
  // Who asks for a hybrid wants the device wherever it is faster, so the upload counts for all.
  Plan uploaded = plan;
  uploaded.variant = model_.variants(std::nullopt, DeviceKind::opencl).front();
  on_cpu.preparation += predict_on(hardware_, uploaded).preparation;
  if (!has(plan.variant, DeviceKind::opencl)) return on_cpu;
  const Prediction on_device = predict_on(hardware_, plan);
  Prediction both = on_cpu.seconds() < on_device.seconds() ? on_cpu : on_device;
  both.preparation = std::min(on_cpu.preparation, on_device.preparation);
  both.device_memory = on_device.device_memory;
  if (splits_rows_ && hardware_.processor.device()->unified_memory) {
    const double together = 1 / (1 / on_cpu.compute + 1 / on_device.compute);
    both.compute = std::min(both.compute, together + plan.tuning.sharing.device.step);
  }
  return both;
}

bool Offer::has(const std::string& variant, DeviceKind kind) const {
  return !model_.variants(variant, kind).empty();
}

Prediction Offer::predict_on(const Hardware& hardware, const Plan& plan) const {
  Prediction prediction = model_.predict(plan, hardware);
  if (hardware.processor.device() == nullptr)
    Ledger(prediction, hardware)
        .compute(weights::straggling, hardware.straggling * prediction.compute);
  prediction.extrapolated = hardware.is_extrapolated();
  return prediction;
}

}  // namespace skerry::autotune
