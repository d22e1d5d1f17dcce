// Brandes's method once more, by plain messages between the vertices' owners and in long doubles.

#include <cmath>

#include "graph/checks/arcs.hpp"
#include "skerry/betweenness.hpp"

namespace skerry {
namespace {

using namespace detail;

class PlainBrandes {
 public:
  PlainBrandes(Verifier& verifier, const Entries& edges, const Partition& partition)
      : out(edges, partition, Arcs::Way::out),
        sums(verifier.piece<long double>()),
        verifier_(verifier),
        partition_(partition),
        in_(edges, partition, Arcs::Way::in),
        mail_(edges.context, partition) {
    for (const Arcs::Arc& arc : out.all()) {
      if (arc.far != verifier.vertex_at(arc.position))
        stride_ += arc.weight / static_cast<double>(out.all().size());
    }
    stride_ = verifier.world().max(stride_);
  }

  // Several at once need fewer rounds.
  std::size_t width() const {
    return verifier_.world().min((std::size_t{1} << 20) / (out.all().size() + sums.size() + 1024) +
                                 1);
  }

  void search(std::span<const Index> sources) {
    const Communicator& world = verifier_.world();
    lanes_ = sources.size();
    std::vector<std::vector<std::size_t>> rounds(1);
    world.together([&] { states_.assign(sums.size() * lanes_, {}); });
    for (std::size_t lane = 0; lane < lanes_; ++lane) {
      if (partition_.owner(sources[lane]) != world.rank()) continue;
      rounds[0].push_back(partition_.position(sources[lane], world.rank()) * lanes_ + lane);
      states_[rounds[0].back()] = {.distance = 0, .paths = 1};
    }
    find_distances(rounds[0]);
    count_paths(rounds);
    for (; rounds.size() > 1; rounds.pop_back()) {
      for (const std::size_t at : rounds.back()) sums[at / lanes_] += states_[at].dependency;
      tell(in_, rounds.back(),
           [](const State& state) { return (1 + state.dependency) / state.paths; });
      hear([&](std::size_t, State& state, const Word& word) {
        if (through(state.distance, word.weight) == word.distance)
          state.dependency += state.paths * word.amount;
      });
    }
  }

  Arcs out;
  Buffer<long double> sums;

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  struct State {
    double distance = infinity;
    Index awaited = 0;
    long double paths = 0;
    long double dependency = 0;
  };

  struct Word {
    std::size_t lane;
    double distance;  // The sender's.
    double weight;
    long double amount;
  };

  static double through(double distance, double weight) {
    return std::max(distance + weight, std::nextafter(distance, infinity));
  }

  template <class Amount>
  void tell(const Arcs& arcs, const std::vector<std::size_t>& senders, Amount amount) {
    verifier_.world().together([&] {
      for (const std::size_t at : senders) {
        for (const Arcs::Arc& arc : arcs.at(at / lanes_)) {
          if (arc.far == verifier_.vertex_at(arc.position)) continue;
          mail_.post(arc.far, {at % lanes_, states_[at].distance, arc.weight, amount(states_[at])});
        }
      }
    });
  }

  template <class Take>
  bool hear(Take take) {
    return mail_.deliver([&](LocalIndex position, const Word& word) {
      const std::size_t at = position * lanes_ + word.lane;
      take(at, states_[at], word);
    });
  }

  // Those that lie far ahead wait, since most would only fall again.
  void find_distances(std::vector<std::size_t> fallen) {
    const auto nothing = [](const State&) { return 0.0L; };
    std::vector<std::size_t> reached = fallen;
    for (double nearest = 0; nearest < infinity;) {
      const auto near = std::partition(fallen.begin(), fallen.end(), [&](std::size_t at) {
        return states_[at].distance > nearest + stride_;
      });
      const std::vector<std::size_t> due(near, fallen.end());
      fallen.erase(near, fallen.end());
      tell(out, due, nothing);
      for (const std::size_t at : due) states_[at].awaited = 0;
      hear([&](std::size_t at, State& state, const Word& word) {
        if (through(word.distance, word.weight) >= state.distance) return;
        if (state.distance == infinity) reached.push_back(at);
        if (std::exchange(state.awaited, 1) == 0) fallen.push_back(at);
        state.distance = through(word.distance, word.weight);
      });
      nearest = infinity;
      for (const std::size_t at : fallen) nearest = std::min(nearest, states_[at].distance);
      nearest = verifier_.world().min(nearest);
    }
    tell(out, reached, nothing);
    hear([&](std::size_t, State& state, const Word& word) {
      state.awaited += through(word.distance, word.weight) == state.distance;
    });
  }

  void count_paths(std::vector<std::vector<std::size_t>>& rounds) {
    do {
      tell(out, rounds.back(), [](const State& state) { return state.paths; });
      rounds.emplace_back();
    } while (hear([&](std::size_t at, State& state, const Word& word) {
      if (through(word.distance, word.weight) != state.distance) return;
      state.paths += word.amount;
      if (--state.awaited == 0) rounds.back().push_back(at);
    }));
  }

  Verifier& verifier_;
  const Partition& partition_;
  Arcs in_;
  Mailbox<Word> mail_;
  double stride_ = 0;
  std::size_t lanes_ = 1;
  std::vector<State> states_;  // By position, and then by source.
};

}  // namespace

std::optional<std::string> check_betweenness(const Entries& edges,
                                             const VertexValues<double>& values,
                                             const std::vector<Index>& sources, bool normalized) {
  Verifier verifier(edges, values.partition, {values.size()});
  for (const Index source : sources) require_vertex(source, edges.rows);
  PlainBrandes right(verifier, edges, values.partition);
  const std::size_t width = right.width();
  for (std::size_t done = 0; done < sources.size(); done += width) {
    edges.context.progress("checking",
                           static_cast<double>(done) / static_cast<double>(sources.size()));
    right.search(std::span(sources).subspan(done, std::min(width, sources.size() - done)));
  }
  Index leading_on = 0;
  for (std::size_t i = 0; i < verifier.size(); ++i)
    leading_on += right.out.at(i).size() > (right.out.find(i, verifier.vertex_at(i)) != nullptr);
  const auto others = static_cast<double>(edges.rows - 1);
  const double pairs = normalized                            ? std::max(others * (others - 1), 1.0)
                       : edges.symmetry == Symmetry::general ? 1
                                                             : 2;
  const double scale = static_cast<double>(verifier.world().sum(leading_on)) / pairs /
                       std::max(static_cast<double>(sources.size()), 1.0);
  for (std::size_t i = 0; i < verifier.size(); ++i) {
    const double value = scale * static_cast<double>(right.sums[i]);
    if (std::abs(values[i] - value) <= 1e-9 * (value + scale)) continue;
    verifier.complain("index {} has the betweenness {}, not {}", verifier.vertex_at(i), value,
                      values[i]);
  }
  return verifier.verdict();
}

}  // namespace skerry
