#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <tuple>

#include "skerry/entries.hpp"
#include "skerry/summary.hpp"
#include "study/referee.hpp"
#include "study/table.hpp"

// The kernels, as a study runs them. Everything here is collective.
namespace skerry::app::study {

struct TrialOptions {
  /// By default, more runs the quicker they are.
  std::optional<int> repeats{};
  /// Of a square that is still worked out.
  double most_terms = 1e8;
};

/// An input that has been read. Its values are real, or absent.
struct Subject {
  Entries entries;
  Summary summary;
  TrialOptions options;
  /// Those that a hybrid has taken on its device, in all the runs that `time` has timed.
  mutable std::size_t device_steps = 0;

  /// The same tuples without values, mirrored if the input is or if they are to be `undirected`.
  Entries pattern(bool undirected) const;
  /// The median of some runs of `work`, after a warm-up.
  double time(const std::function<void()>& work) const;
};

struct Outcome {
  double seconds;
  Verdict verdict;
  /// What a plain kernel on compressed rows would have to move.
  double bytes;
  std::optional<double> traversed_edges{};
  /// What the run has shown of the input.
  Record features{};
};

/// Says why a kernel does not apply to an input. Every rank throws it.
struct Unsuitable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One kernel on one input, by one plan after another.
class Trial {
 public:
  virtual ~Trial() = default;
  /// What the kernel is given, and so what it is planned for.
  virtual const Entries& entries() const = 0;
  virtual Outcome run(const Plan& plan) = 0;
};

/// Plans that agree in this can share a Matrix or a Graph.
inline auto layout_of(const Plan& plan) {
  return std::tuple(plan.device.kind, plan.device.number, plan.grid.value().rows, plan.order,
                    plan.threads, plan.tuning.schedule);
}

/// The last Matrix or Graph that was built.
template <class Built>
class Layout {
 public:
  template <class... Options>
  const Built& of(const Entries& entries, const Plan& plan, const Options&... options) {
    // The old one goes first, so that two never take memory at once.
    if (!built_ || layout_of(plan) != layout_of(plan_)) built_.emplace(entries, plan, options...);
    plan_ = plan;
    return *built_;
  }

 private:
  std::optional<Built> built_;
  Plan plan_;
};

/// Each keeps a reference to the subject.
std::unique_ptr<Trial> spmv_trial(const Subject& subject);
std::unique_ptr<Trial> spgemm_trial(const Subject& subject);
std::unique_ptr<Trial> transpose_trial(const Subject& subject);
std::unique_ptr<Trial> sptrsv_trial(const Subject& subject);
std::unique_ptr<Trial> pagerank_trial(const Subject& subject);
std::unique_ptr<Trial> color_trial(const Subject& subject);
std::unique_ptr<Trial> components_trial(const Subject& subject);
std::unique_ptr<Trial> bfs_trial(const Subject& subject);
std::unique_ptr<Trial> cores_trial(const Subject& subject);
std::unique_ptr<Trial> strong_trial(const Subject& subject);
std::unique_ptr<Trial> betweenness_trial(const Subject& subject);
std::unique_ptr<Trial> communities_trial(const Subject& subject);
std::unique_ptr<Trial> clustering_trial(const Subject& subject);
std::unique_ptr<Trial> forest_trial(const Subject& subject);

inline constexpr Index betweenness_sample = 16;

}  // namespace skerry::app::study
