// The time of a search, which mirrors dist/src/graph/bfs/search.cpp step by step. On an R × C grid
// of p ranks, a level whose frontier has f vertices and e edges, and which makes d discoveries,
// costs
//
//     β_L · e/p + α_L(n/R) · e/p + α_L(m/p) · f/C + α_L(n/p) · d/p      local references
//   + α_N(R) + β_ag(R) · f/p                                            expand
//   + α_N(C) + β_a2a(C) · d/p                                           fold
//   + α_N(p)                                                            agreeing on the frontier
//
// A group of one rank costs nothing, so this goes smoothly into the cost of either 1D layout.

#include <algorithm>
#include <cmath>
#include <span>

#include "model/bfs_demands.hpp"
#include "model/bfs_model.hpp"
#include "model/ledger.hpp"
#include "skerry/bfs.hpp"
#include "skerry/detail/thin_steps.hpp"

namespace skerry::autotune {
namespace {

namespace of = weights::search;
using detail::BfsSteps;
using detail::DegreeBand;
using detail::parts_hit;

// The grains of the kernels.
constexpr double edges_per_thread = 16384;
constexpr double places_per_thread = 32768;

// A level's steps over all ranks.
struct Steps : BfsSteps {
  double busy_words = 0;  // Those of a pull that have an unvisited row.
  double offers = 0;      // Discoveries, with those of one row by several ranks.
};

class SearchTime {
 public:
  SearchTime(const GraphShape& graph, const Plan& plan, const Hardware& hardware)
      : graph_(graph),
        order_(plan.order == Order::rcm ? Order::natural : plan.order),
        variant_(parse_bfs_variant(plan.variant)),
        r_(plan.grid.value().rows),
        c_(plan.grid.value().columns),
        on_(hardware),
        demands_(is_on_device() ? device_bfs_demands : cpu_bfs_demands) {}

  Prediction total() {
    start_and_finish();
    for (const Level& level : graph_.levels()) add(level);
    return total_;
  }

 private:
  void start_and_finish() {
    const double piece = graph_.features().vertices / p_;
    kernel(1);
    work(of::passes, demands_.pass, places_ / 64 * (r_ + c_), 1);
    const double threads = kernel(std::ceil(piece / 2 / places_per_thread));
    work(of::finish, demands_.finish, piece, threads);
    if (order_ == Order::degree) work(of::finish, demands_.reorder, piece, threads);
    hand_over(0);
    talk(of::agree, 3 * on_.world.reduce(), 2);
  }

  void add(const Level& level) {
    repeats_ = level.repeats;
    // A wave keeps little more than its own front in the cache.
    const auto reused = [&](double bytes) {
      const double front = std::min(bytes, 256 * level.vertices / p_);
      return std::exp(std::lerp(std::log(bytes), std::log(front), graph_.locality()));
    };
    sets_ = {reused(hot_ * places_ * c_ / 8), reused(hot_ * 8 * places_),
             4 * graph_.features().entries / p_};

    const bool thin = level.edges + level.vertices < places_ * p_ / 128;
    if (variant_ == BfsVariant::top_down) {
      top_down_level(level);
    } else if (is_thin_on_device(level)) {
      return thin_level(level);
    } else if (variant_ == BfsVariant::direction_optimizing && !thin) {
      split_level(level);
    } else if (has_stencil()) {
      stencil_level(level);
    } else {
      sparse_level(level);
    }
    hand_over(0);
    // The ranks of a lockstep search agree only now and then.
    const double share = variant_ == BfsVariant::lockstep ? std::min(24 / depth_, 1.0) : 1;
    talk(of::agree, share * (on_.column.census() + on_.row.census()), share);
  }

  bool is_thin_on_device(const Level& level) const {
    if (!is_on_device() || p_ > 1) return false;
    const std::size_t most = has_stencil() ? detail::edges_for_one_group
                                           : detail::most_thin_edges(*on_.processor.device());
    return level.edges <= static_cast<double>(most) &&
           (variant_ == BfsVariant::lockstep || level.edges <= graph_.features().entries / 4);
  }

  // The groups of a team wait for memory, and for each other.
  void thin_level(const Level& level) {
    const auto groups = static_cast<double>(detail::team_groups(*on_.processor.device()));
    work(of::kernels, demands_.thin_level, 1, 1);
    work(of::pushes, demands_.thin_edge,
         level.edges / (has_stencil() ? 1 : std::max(groups / 4, 1.0)), 1);
  }

  void top_down_level(const Level& level) {
    const Steps steps = unfiltered(level);
    expand_list(level);
    kernel(1);
    work(of::unpacking, demands_.unpack, level.vertices / c_, 1);
    push(level, steps, true);
    hand_over(0);
    const double rows = steps.offers / p_ * unevenness(level.found, p_);
    const double threads = kernel(rows / c_ / 1024, c_);
    work(of::rescans, demands_.rescan_row, rows, threads);
    work(of::rescans, demands_.rescan, rows * entries_per_stored_row(level), threads);
    fold(level, steps.offers);
  }

  void sparse_level(const Level& level) {
    const bool lockstep = variant_ == BfsVariant::lockstep;
    const Steps steps = lockstep ? unfiltered(level) : cheapest(level, false);
    lockstep ? expand_to_neighbors(level) : expand_list(level);
    if (!lockstep) replicate(level);
    push(level, steps, true);
    fold(level, steps.offers);
  }

  void stencil_level(const Level& level) {
    const double slots = level.edges / level.vertices;
    // A device launches a kernel for each step, and threads meet after each.
    const double threads = kernel(level.vertices / 4096, slots);
    work(of::stencil, demands_.stencil_vertex, level.vertices, threads);
    work(of::stencil, demands_.stencil_edge, level.edges, threads);
  }

  void split_level(const Level& level) {
    const Steps steps = cheapest(level, true);
    talk(of::agree, on_.world.reduce() / 2, 0);  // Broadcasting the split.
    kernel(1, steps.push > 0 ? 3 : 2);
    work(of::passes, demands_.pass, places_ / 64 * 3, 1);
    if (steps.push > 0 || !is_wide(level)) {
      if (steps.push > 0 || r_ > 1) work(of::unpacking, demands_.unpack, level.vertices / p_, 1);
      expand_list(level);
    } else {
      gather_bitmap(on_.column, r_);
    }
    if (steps.push > 0) {
      replicate(level);
      push(level, steps, false);
    }
    if (steps.word > 0) pull(steps);
    fold(level, steps.offers);
  }

  // The search pulls up to the band where that stops paying, by its own reckoning.
  Steps cheapest(const Level& level, bool may_pull) const {
    const std::vector<DegreeBand>& bands = graph_.bands();
    const BfsSteps costs =
        detail::step_costs(is_on_device() ? *on_.processor.device() : DeviceInfo{});
    // In natural order the search sees no bands, and goes all one way.
    const double sources = detail::sources_met(level.vertices, level.edges, r_, scatter_);
    const std::size_t pulled =
        may_pull ? level.odds.bands_to_pull(bands, c_, sources, costs, order_ == Order::natural)
                 : 0;
    Steps steps;
    for (std::size_t b = 0; b < bands.size(); ++b) {
      steps += b < pulled ? level.odds.pulling(bands[b], c_) : level.odds.pushing(bands[b]);
      const double found = level.odds.found(bands[b]);
      const double hits = std::max(1.0, bands[b].degree() * level.odds.from_frontier());
      steps.offers += found * (b < pulled ? 1 : parts_hit(hits, c_));
      if (b >= pulled) steps.claim += found * (parts_hit(hits, c_) - 1);
    }
    if (order_ == Order::natural && pulled > 0) steps.word = places_ * p_ / 64 * c_;
    steps.busy_words = busy_words(level, pulled, steps);
    return steps;
  }

  // Degree order keeps the rows that are visited early in words of their own.
  double busy_words(const Level& level, std::size_t pulled, const Steps& steps) const {
    if (order_ == Order::natural) return parts_hit(steps.probe, std::max(steps.word, 1.0));
    double words = 0;
    for (const DegreeBand band : std::span(graph_.bands()).first(pulled)) {
      const BfsSteps own = level.odds.pulling(band, c_);
      words += parts_hit(own.probe, std::max(own.word, 1.0));
    }
    return words;
  }

  // Where the bitmap is not replicated, each rank offers each of its rows once in a search: when
  // the first of the row's edges there is pushed.
  Steps unfiltered(const Level& level) const {
    const double by_edges = level.edges / graph_.features().entries;
    const double by_found = level.found / graph_.active_vertices();
    const double repeated = stored_rows_ - graph_.active_vertices();
    Steps steps{{.push = level.edges}, 0, level.found + repeated * (by_edges + by_found) / 2};
    steps.claim = steps.offers;
    return steps;
  }

  void push(const Level& level, const Steps& steps, bool listed) {
    const double share = unevenness(level.vertices, c_) / p_;
    const double sources = detail::sources_met(level.vertices, level.edges, r_, scatter_) * share;
    const double threads = kernel((steps.push * share + sources) / edges_per_thread, 2);
    work(of::sources, demands_.source, sources, threads);
    work(of::pushes, demands_.push, steps.push * share, threads);
    work(of::claims, demands_.claim, steps.claim * share, threads);
    if (threads == 1) return;
    if (listed || c_ > 1)
      return work(of::threads, demands_.shared_claim, steps.claim * share, threads);
    const double words = places_ / 64;
    work(of::threads, demands_.merged_word, words * threads, kernel(std::ceil(words / 2048), 2));
  }

  void pull(const Steps& steps) {
    const double places = steps.word * 64 / p_ / c_;
    const double threads = kernel(std::ceil(places / places_per_thread), c_);
    sets_.bitmap = hot_ * places_ * r_ / 8;
    work(of::words, demands_.word, steps.word / p_, threads);
    work(of::words, demands_.busy_word, steps.busy_words / p_, threads);
    work(of::probes, demands_.probe, steps.probe / p_, threads);
    // A row tries its hubs first, and those are visited early.
    const double past_heads =
        order_ == Order::degree ? 1 / (1 + graph_.features().degree_variation) : 1;
    work(of::scans, demands_.open, past_heads * steps.open / p_, threads);
    work(of::scans, demands_.scan, past_heads * steps.scan / p_, threads);
    talk(of::rotation, (c_ - 1) * on_.row.shift(places / 8), 0);
    hand_over(places / 8, 2 * (c_ - 1));
  }

  void expand_list(const Level& level) { gather_list(on_.column, r_, level); }

  void replicate(const Level& level) {
    is_wide(level) ? gather_bitmap(on_.row, c_) : gather_list(on_.row, c_, level);
  }

  void gather_list(const Group& owners, double pieces, const Level& level) {
    if (pieces == 1) return;
    const double own = level.vertices / p_;
    talk(of::lists, owners.allgather(std::min(4 * own, places_ / 8)));
    unpack(own, own * pieces);
  }

  void gather_bitmap(const Group& owners, double pieces) {
    if (pieces == 1) return;
    talk(of::bitmaps, owners.allgather(places_ / 8));
    hand_over(places_ / 8 * pieces, 2);
  }

  void expand_to_neighbors(const Level& level) {
    if (r_ == 1) return;
    const double own = level.vertices / p_ * unevenness(level.vertices, p_);
    const double copies = stored_columns_ / graph_.active_vertices();
    const double partners = neighbors(r_);
    talk(of::neighbors,
         on_.column.all_to_all(4 * own * copies * (1 - kept_local_) / r_ * (r_ - 1) / partners,
                               partners));
    unpack(own, own * (copies + partners / 4));
  }

  // The host sorts out the frontier that has arrived, on one thread.
  void unpack(double sent, double arrived) {
    ledger_.compute(of::unpacking,
                    repeats_ * arrived * on_.host.seconds(cpu_bfs_demands.unpack, sets_, 1));
    hand_over(4 * sent);
    hand_over(4 * arrived);
  }

  void fold(const Level& level, double offers) {
    if (c_ == 1) return;
    const double posted =
        offers / p_ * (1 - 1.0 / c_) * (1 - kept_local_) * unevenness(level.found, p_);
    const bool lockstep = variant_ == BfsVariant::lockstep;
    const double partners = lockstep ? neighbors(c_) : parts_hit(posted, neighbors(c_));
    const double bytes = posted * (graph_.features().vertices < 0x1p31 ? 8 : 16);
    talk(of::fold, (lockstep ? 0 : on_.row.announce()) +
                       on_.row.all_to_all(bytes / std::max(partners, 1.0), partners));
    hand_over(bytes / (partners + 1), 2 * partners + 2);
    const double senders = variant_ == BfsVariant::top_down ? partners : 1;
    work(of::accepting, demands_.accept, posted,
         kernel(posted / std::max(senders, 1.0) / 8192, senders));
  }

  // How many of a group's other ranks one has edges to.
  double neighbors(double group) const {
    const bool banded = order_ == Order::natural && graph_.features().locality > 0.99;
    const double reach =
        2 * std::ceil(2 * graph_.features().band * p_ / graph_.features().vertices);
    return banded ? std::clamp(reach, 1.0, group - 1) : group - 1;
  }

  // The busiest of `parts` against their mean, when they share so many `vertices`. A wave through
  // ranges of the index is with only some of them at a time.
  double unevenness(double vertices, double parts) const {
    const double spread = 1 + std::min(std::pow(graph_.features().degree_variation, 2), 3.0);
    const double by_chance = 1 + std::sqrt(2 * std::log(parts) * spread * parts / (vertices + 1));
    const bool in_ranges = order_ == Order::natural && graph_.is_lattice();
    const double flatness = 2 / std::max(graph_.features().growth, 2.0);
    const double by_wave = 1 + (in_ranges ? graph_.locality() * flatness * (1 - 1.0 / p_) : 0);
    return std::min(by_chance, parts) * by_wave;
  }

  double entries_per_stored_row(const Level& level) const {
    double edges = 0;
    for (const DegreeBand band : graph_.bands()) edges += level.odds.found(band) * band.degree();
    const double degree =
        graph_.is_lattice() ? level.edges / level.vertices : edges / (level.found + 1e-9);
    return std::max(1.0, degree * graph_.active_vertices() / stored_rows_);
  }

  bool is_wide(const Level& level) const { return level.vertices * 32 >= p_ * places_; }
  bool is_on_device() const { return on_.processor.device() != nullptr; }
  bool has_stencil() const {
    return variant_ == BfsVariant::lockstep && p_ == 1 && order_ == Order::natural &&
           graph_.has_stencil();
  }

  // Starts `count` kernels that each have work for so many threads, and returns how many they get.
  double kernel(double work_for_threads, double count = 1) {
    const double threads =
        std::clamp<double>(std::floor(work_for_threads), 1, on_.processor.threads());
    total_.compute += repeats_ * count * on_.processor.launch(threads);
    work(of::kernels, demands_.kernel, count, 1);
    work(of::threads, demands_.member, count * (threads - 1), 1);
    return threads;
  }
  void work(const Term& term, Demand demand, double count, double threads) {
    demand.bytes *= streamed_;
    demand.operations *= on_.pace.search;
    ledger_.compute(term, repeats_ * count * on_.processor.seconds(demand, sets_, threads));
  }
  void hand_over(double bytes, double count = 1) {
    total_.compute += repeats_ * count * on_.processor.hand_over(bytes);
  }
  void talk(const Term& term, double seconds, double meetings = 1) {
    ledger_.talk(term, repeats_ * seconds);
    ledger_.meet(of::meetings, repeats_ * meetings);
  }

  const GraphShape& graph_;
  Order order_;
  BfsVariant variant_;
  int r_;
  int c_;
  int p_ = r_ * c_;
  const Hardware& on_;
  const BfsDemands& demands_;
  double places_ = graph_.places(order_, p_);
  double hot_ = graph_.hot_share(order_);
  double kept_local_ = graph_.kept_local(order_, p_);
  double stored_rows_ = graph_.stored_rows(order_, p_, c_);
  double stored_columns_ = graph_.stored_rows(order_, p_, r_);
  double scatter_ = stored_columns_ / detail::stored_by_chance(graph_.bands(), r_);
  // A graph of a few times the CPU's own cache stays near it from one search to the next.
  double streamed_ =
      is_on_device() ? 1
                     : std::clamp(graph_.features().entries / on_.host.figures().cache, 0.2, 1.0);

  double repeats_ = 1;  // Of the level that is being added.
  WorkingSets sets_{places_ / 8, 8 * places_, 4 * graph_.features().entries / p_};
  double depth_ = graph_.depth();
  Prediction total_;
  Ledger ledger_{total_, on_};
};

}  // namespace

Prediction predict_search(const GraphShape& graph, const Plan& plan, const Hardware& hardware) {
  return SearchTime(graph, plan, hardware).total();
}

}  // namespace skerry::autotune
