#include "skerry/tuned_product.hpp"

#include "plan.hpp"
#include "product_trial.hpp"
#include "skerry/detail/schedule/settings.hpp"
#include "skerry/error.hpp"

namespace skerry::autotune {
namespace {

// Trials may take this part of the time that the products will.
constexpr double trial_share = 0.1;

using Engine = std::unique_ptr<detail::ProductEngine>;

struct Contender {
  ProductVariant variant;
  Schedule schedule;

  static Contender of(const Plan& plan) {
    return {parse_product_variant(plan.variant), plan.tuning.schedule.value_or(Schedule::none)};
  }
  friend bool operator==(const Contender&, const Contender&) = default;
};

// The others that the model leaves a chance, in this layout.
std::vector<Contender> contenders(const Grid& grid, const Features& features,
                                  PlanOptions requested) {
  constexpr double doubt = 1.7;
  const Plan& plan = grid.plan();
  requested.grid = plan.grid;
  requested.threads = plan.threads;
  requested.device = plan.device;
  requested.order = plan.order;
  requested.may_probe = false;
  const std::vector<Candidate> ranking =
      present_candidates(grid.context(), features, Kernel::spmv, requested);
  std::vector<Contender> others;
  for (const Candidate& candidate : ranking) {
    const Prediction& best = ranking.front().prediction;
    const double extra = candidate.prediction.preparation - best.preparation;
    if (extra > trial_share * requested.workload.runs * best.seconds()) continue;
    if (candidate.fits && Contender::of(candidate.plan) != Contender::of(plan) &&
        candidate.prediction.seconds() <= doubt * best.seconds()) {
      others.push_back(Contender::of(candidate.plan));
    }
  }
  return grid.world().concatenate<Contender>(others);
}

class Contest {
 public:
  Contest(const std::shared_ptr<detail::MatrixData>& matrix, const detail::SemiringCode& code,
          const Workload& workload)
      : matrix_(matrix), code_(code), workload_(workload), trial_(workload.transposed) {
    const Plan& plan = matrix->grid().plan();
    preparation_ = context_.time("lay out", [&] {
      best_ = prepare_product(matrix_, code_, parse_product_variant(plan.variant), plan.tuning);
    });
  }

  const Plan& best_plan() const { return best_->plan(); }
  Engine winner() && { return std::move(best_); }

  // Even timing the first has a price.
  bool can_afford_another() {
    if (workload_.runs < 100 * runs) return false;
    if (!best_seconds_) best_seconds_ = trial_.of(*matrix_, *best_, runs).seconds;
    return spent_ + preparation_ < trial_share * workload_.runs * *best_seconds_;
  }

  // One that does not fit the memory or the device has lost.
  void enter(ProductVariant variant, const Tuning& tuning) {
    spent_ += context_.time("trial", [&] {
      try {
        challenge(prepare_product(matrix_, code_, variant, tuning));
      } catch (const Error& error) {
        if (error.fault() != Fault::resources) throw;
      }
    });
  }

 private:
  // The two take turns, so that the machine's moods fall on both.
  void challenge(Engine rival) {
    const double seconds = trial_.of(*matrix_, *rival, runs).seconds;
    best_seconds_ = trial_.of(*matrix_, *best_, runs).seconds;
    if (seconds >= *best_seconds_) return;
    best_ = std::move(rival);
    best_seconds_ = seconds;
  }

  static constexpr int runs = 7;

  const std::shared_ptr<detail::MatrixData>& matrix_;
  const Context& context_ = matrix_->grid().context();
  const detail::SemiringCode& code_;
  const Workload& workload_;
  ProductTrial trial_;
  Engine best_;
  std::optional<double> best_seconds_;
  double preparation_ = 0;
  double spent_ = 0;
};

}  // namespace

Engine try_products(const std::shared_ptr<detail::MatrixData>& matrix,
                    const detail::SemiringCode& code, const Features& features,
                    const PlanOptions& requested) {
  const Grid& grid = matrix->grid();
  Contest contest(matrix, code, requested.workload);
  if (!requested.variant && contest.can_afford_another()) {
    for (const auto [variant, schedule] : contenders(grid, features, requested)) {
      Tuning tuning = grid.plan().tuning;
      tuning.schedule = schedule;
      if (contest.can_afford_another()) contest.enter(variant, tuning);
    }
  }
  // A schedule would have to partition the matrix again for each size.
  const DeviceKind device = grid.plan().device.kind;
  const bool tries_groups = device != DeviceKind::cpu && device != DeviceKind::hybrid &&
                            !grid.plan().tuning.group_size &&
                            !detail::is_scheduled(contest.best_plan().tuning);
  for (const int group_size : {128, 512}) {
    if (!tries_groups || !contest.can_afford_another()) break;
    Tuning tuning = contest.best_plan().tuning;
    tuning.group_size = group_size;
    contest.enter(parse_product_variant(contest.best_plan().variant), tuning);
  }
  // Only now, since a trial's vector may overflow where the caller's do not.
  return guarded(std::move(contest).winner(), matrix, code);
}

}  // namespace skerry::autotune
