// Each name goes to the rank that owns its stretch of the alphabet, and comes back as a ticket.
// When all have been seen, the owners sort their names, and the tickets are traded for indices.

#include "files/ids/compaction.hpp"
#include "files/ids/name_registry.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

constexpr const char* numbering_names = "numbering the names";

std::string_view view_of(const Buffer<char>& text) {
  return {text.data(), text.size()};
}

std::string_view take_name(std::string_view& text) {
  const std::string_view name = text.substr(0, text.find('\n'));
  text.remove_prefix(name.size() + 1);
  return name;
}

NameList sample_of(const Communicator& world, std::initializer_list<std::string_view> texts) {
  constexpr std::size_t longest = 256;  // A name's start is as good a boundary as all of it.
  const std::size_t count = KeyRanges<std::string_view>::sample_size(world.size());
  std::string sample;
  for (const std::string_view text : texts) {
    for (std::size_t i = 0; i < std::min(count, text.size()); ++i) {
      const std::size_t inside = mix(i) % text.size();
      std::string_view rest = text.substr(text.substr(0, inside).rfind('\n') + 1);
      sample.append(take_name(rest).substr(0, longest)).push_back('\n');
    }
  }
  const std::vector<char> all = world.concatenate<char>(sample);
  return world.together([&] { return NameList(Buffer<char>(all)); });
}

// Trades names for tickets that all ranks can tell apart: the owner's ticket times the number of
// ranks, plus the owner. All is collective.
class TicketOffice {
 public:
  TicketOffice(const Context& context, const KeyRanges<std::string_view>& owners,
               NameRegistry& registry)
      : context_(context), owners_(owners), registry_(registry) {}

  // Shows `take` the tickets of a batch of names at a time, and frees the text as it goes.
  template <class Take>
  void serve(Buffer<char> text, Take&& take) {
    constexpr std::size_t usual_name = 8;
    const std::string_view all = view_of(text);
    std::size_t done = 0;
    const auto serve_batch = [&](std::size_t first, std::size_t count) {
      // A table that grows makes one of twice its size.
      context_.require_memory(2 * static_cast<double>(registry_.bytes()), numbering_names);
      const std::size_t limit = std::min((first + count) * usual_name, all.size());
      const std::size_t end = limit <= done ? done : all.find('\n', limit - 1) + 1;
      take(tickets_for(all.substr(done, end - done)));
      text.release_front(done = end);
    };
    in_batches(world_, context_.threads(), divide_up(all.size(), usual_name), serve_batch);
  }

 private:
  std::span<const std::uint64_t> tickets_for(std::string_view lines) {
    if (world_.size() == 1) return world_.together([&] { return registry_.tickets_for(lines); });
    const NameList arrived = send_to_owners(lines);
    const auto issued = world_.together([&] { return registry_.tickets_for(arrived.text()); });
    // The router takes the same way as the names did, and so knows the way back.
    router_.send(
        tickets_.size(), [&](std::size_t i) { return destinations_[i]; },
        [](std::size_t, int) { return char{}; });
    router_.reply([&](std::size_t k) { return issued[k]; },
                  [&](std::size_t i, std::uint64_t ticket) {
                    tickets_[i] = ticket * to_size(world_.size()) + to_size(destinations_[i]);
                  });
    return tickets_;
  }

  NameList send_to_owners(std::string_view lines) {
    std::vector<std::string> outgoing(to_size(world_.size()));
    world_.together([&] {
      for (names_.clear(); !lines.empty();) names_.push_back(take_name(lines));
      destinations_.resize(names_.size());
      tickets_.resize(names_.size());
      parallel_for(context_.threads(), names_.size(),
                   [&](std::size_t i) { destinations_[i] = owners_.owner(names_[i]); });
      for (std::size_t i = 0; i < names_.size(); ++i)
        outgoing[to_size(destinations_[i])].append(names_[i].data(), names_[i].size() + 1);
    });
    return exchange_names(world_, outgoing);
  }

  const Context& context_;
  const Communicator& world_ = context_.world();
  const KeyRanges<std::string_view>& owners_;
  NameRegistry& registry_;
  Router router_{world_, context_.threads()};
  std::vector<std::string_view> names_;
  std::vector<int> destinations_;
  std::vector<std::uint64_t> tickets_;
};

// The tickets of each edge's ends, as a tuple.
Buffer<Tuple> register_edges(const Context& context, TicketOffice& office, Buffer<char> ends,
                             std::size_t edges) {
  context.require_memory(
      static_cast<double>(edges * sizeof(Tuple)) - static_cast<double>(ends.size()),
      numbering_names);
  auto tuples = context.world().together([&] { return Buffer<Tuple>(edges); });
  Tuple* next = tuples.data();
  std::optional<std::uint64_t> source;  // Of an edge that a batch has cut in two.
  office.serve(std::move(ends), [&](std::span<const std::uint64_t> tickets) {
    if (source && !tickets.empty()) {
      *next++ = IdPair{*std::exchange(source, std::nullopt), tickets.front()}.low();
      tickets = tickets.subspan(1);
    }
    parallel_for(context.threads(), tickets.size() / 2, [next, tickets](std::size_t i) {
      next[i] = IdPair{tickets[2 * i], tickets[2 * i + 1]}.low();
    });
    next += tickets.size() / 2;
    if (tickets.size() % 2 != 0) source = tickets.back();
  });
  return tuples;
}

Buffer<Tuple> redeem(const Context& context, Buffer<Tuple> tickets, const Partition& partition,
                     std::span<const LocalIndex> positions) {
  const Communicator& world = context.world();
  if (world.size() == 1) {
    parallel_for(context.threads(), tickets.size(), [at = tickets.data(), positions](auto i) {
      at[i] = {positions[to_size(at[i].row())], positions[to_size(at[i].column())]};
    });
    return tickets;
  }
  Router router(world, context.threads());
  const std::size_t ranks = to_size(world.size());
  return renumber(context, {std::move(tickets), {}}, [&](std::span<std::uint64_t> batch) {
    const auto asked = router.send(
        batch.size(), [&](std::size_t i) { return batch[i] % ranks; },
        [&](std::size_t i, int) { return batch[i] / ranks; });
    router.reply([&](std::size_t k) { return partition.index(world.rank(), positions[asked[k]]); },
                 [&](std::size_t i, Index index) { batch[i] = to_size(index); });
  });
}

}  // namespace

Compacted compact_names(const Context& context, Buffer<char> ends, std::size_t edges,
                        Buffer<char> lone) {
  const Communicator& world = context.world();
  const NameList sample = sample_of(world, {view_of(ends), view_of(lone)});
  std::vector<std::string_view> keys(sample.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = sample[i];
  const KeyRanges<std::string_view> owners(std::move(keys), world.size());

  NameRegistry registry(context.threads());
  TicketOffice office(context, owners, registry);
  office.serve(std::move(lone), [](std::span<const std::uint64_t>) {});
  Buffer<Tuple> tickets = register_edges(context, office, std::move(ends), edges);
  context.require_memory(static_cast<double>(registry.bytes()), numbering_names);
  auto sorted = world.together([&] { return registry.sorted(); });
  Partition partition = ranges_of(world, sorted.names.size());
  Buffer<Tuple> tuples = redeem(context, std::move(tickets), partition, sorted.positions);
  IdPiece piece{IdKind::names, std::move(partition), {}, std::move(sorted.names)};
  return {std::move(tuples), {context, std::make_shared<IdPiece>(std::move(piece))}};
}

}  // namespace skerry::detail
