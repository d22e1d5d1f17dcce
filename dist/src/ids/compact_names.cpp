// Each name goes to the rank that owns its stretch of the alphabet, and comes back as a ticket.
// When all have been seen, the owners sort their names, and the tickets are traded for indices.

#include <functional>
#include <numeric>

#include "ids/compaction.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/detail/prefetch.hpp"
#include "skerry/detail/router.hpp"

namespace skerry::detail {
namespace {

constexpr const char* purpose = "numbering the names";

// Distinct names, numbered as they come. One thread uses it at a time.
class alignas(128) NameSet {
 public:
  std::size_t size() const { return starts_.size() - 1; }
  std::size_t text_bytes() const { return text_.size(); }
  std::size_t bytes() const {
    return text_.size() + starts_.size() * sizeof(std::size_t) + slots_.size() * sizeof(Slot);
  }
  std::string_view operator[](std::size_t number) const {
    return {text_.data() + starts_[number], starts_[number + 1] - starts_[number] - 1};
  }

  // The two places that a search is likely to read; to find the second, it reads the first.
  const void* slot_for(std::uint32_t hash) const { return &slots_[home(hash)]; }
  const char* text_for(std::uint32_t hash) const { return text_.data() + slots_[home(hash)].start; }

  // The name must be followed by its line feed.
  std::size_t number_of(std::string_view name, std::uint32_t hash) {
    if (2 * size() >= slots_.size()) grow();
    const std::string_view line(name.data(), name.size() + 1);
    for (std::size_t s = home(hash);; s = home(s + 1)) {
      Slot& slot = slots_[s];
      if (slot.count == 0) {
        slot = {hash, static_cast<std::uint32_t>(size() + 1), text_.size()};
        text_ += line;
        starts_.push_back(text_.size());
      }
      if (slot.hash == hash && text_.compare(slot.start, line.size(), line) == 0)
        return slot.count - 1;
    }
  }

 private:
  struct Slot {
    std::uint32_t hash;
    std::uint32_t count;  // The name's number plus 1, so that 0 marks a free slot.
    std::size_t start;
  };

  std::size_t home(std::size_t hash) const { return hash & (slots_.size() - 1); }

  void grow() {
    for (const Slot& slot : std::exchange(slots_, Buffer<Slot>(2 * slots_.size()))) {
      if (slot.count == 0) continue;
      std::size_t s = home(slot.hash);
      while (slots_[s].count != 0) s = home(s + 1);
      slots_[s] = slot;
    }
  }

  Buffer<Slot> slots_{16};
  std::string text_;
  std::vector<std::size_t> starts_{0};
};

// The names that this rank owns, in one set per thread. A ticket names a set and a number in it.
class Registry {
 public:
  explicit Registry(int threads) : threads_(threads), sets_(to_size(threads)) {}

  std::size_t bytes() const {
    return std::transform_reduce(sets_.begin(), sets_.end(), std::size_t{0}, std::plus(),
                                 std::mem_fn(&NameSet::bytes));
  }

  template <class Names>
  std::vector<std::size_t> tickets_for(const Names& names, std::span<const std::size_t> hashes) {
    std::vector<std::size_t> tickets(names.size());
    parallel_tasks(threads_, sets_.size(), [&](std::size_t set) {
      // The high half of a hash picks the set, and the low half the slot.
      std::vector<LocalIndex> mine(hashes.size() + 1);
      std::size_t count = 0;
      for (std::size_t i = 0; i < hashes.size(); ++i) {
        mine[count] = static_cast<LocalIndex>(i);
        count += (hashes[i] >> 32) * sets_.size() >> 32 == set ? 1U : 0U;
      }
      const auto hash = [&](std::size_t k) { return static_cast<std::uint32_t>(hashes[mine[k]]); };
      constexpr std::size_t distance = 16;
      for (std::size_t k = 0; k < count; ++k) {
        if (k + 2 * distance < count) {
          prefetch(sets_[set].slot_for(hash(k + 2 * distance)));
          // The C library compares 32 bytes at once, which may span two cache lines.
          const char* text = sets_[set].text_for(hash(k + distance));
          prefetch(text);
          prefetch(text + 31);
        }
        tickets[mine[k]] = sets_[set].number_of(names[mine[k]], hash(k)) * sets_.size() + set;
      }
    });
    return tickets;
  }

  // The names in byte order, and by ticket the position of each among them.
  std::pair<NameList, std::vector<LocalIndex>> sorted() const {
    std::vector<std::size_t> tickets;
    std::size_t bytes = 0;
    std::size_t largest = 0;
    for (std::size_t set = 0; set < sets_.size(); ++set) {
      for (std::size_t n = 0; n < sets_[set].size(); ++n) tickets.push_back(n * sets_.size() + set);
      bytes += sets_[set].text_bytes();
      largest = std::max(largest, sets_[set].size());
    }
    parallel_sort(threads_, std::span(tickets),
                  [&](std::size_t a, std::size_t b) { return name(a) < name(b); });
    Buffer<char> text(bytes);
    std::vector<LocalIndex> positions(largest * sets_.size());
    char* next = text.data();
    for (std::size_t position = 0; position < tickets.size(); ++position) {
      positions[tickets[position]] = static_cast<LocalIndex>(position);
      next += name(tickets[position]).copy(next, bytes);
      *next++ = '\n';
    }
    return {NameList(std::move(text)), std::move(positions)};
  }

 private:
  std::string_view name(std::size_t ticket) const {
    return sets_[ticket % sets_.size()][ticket / sets_.size()];
  }

  int threads_;
  std::vector<NameSet> sets_;
};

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

// They arrive in the same order as a Router's items do.
NameList send_names(const Communicator& world, std::span<const std::string_view> names,
                    std::span<const int> destinations) {
  std::vector<std::string> outgoing(to_size(world.size()));
  world.together([&] {
    for (std::size_t i = 0; i < names.size(); ++i) {
      outgoing[to_size(destinations[i])].append(names[i]).push_back('\n');
    }
  });
  return exchange_names(world, outgoing);
}

// Returns each name's ticket times the number of ranks, plus its owner, two to a tuple. Frees
// `text` as it goes.
Buffer<Tuple> register_all(const Context& context, Buffer<char> text,
                           const KeyRanges<std::string_view>& owners, Registry& registry) {
  const Communicator& world = context.world();
  const std::size_t ranks = to_size(world.size());
  const auto total = to_size(std::count(text.begin(), text.end(), '\n'));
  context.require_memory(
      static_cast<double>(total / 2 * sizeof(Tuple)) - static_cast<double>(text.size()), purpose);
  auto tickets = world.together([&] { return Buffer<Tuple>(total / 2); });
  Router router(world, context.threads());
  std::string_view rest = view_of(text);
  std::vector<std::string_view> names;
  std::vector<int> destinations;
  std::vector<std::uint64_t> replies;
  in_batches(world, context.threads(), total, [&](std::size_t begin, std::size_t count) {
    // Growing may double the registry.
    context.require_memory(static_cast<double>(registry.bytes()), purpose);
    world.together([&] {
      names.resize(count);
      destinations.resize(count);
      replies.resize(count);
      for (std::string_view& name : names) name = take_name(rest);
      parallel_for(context.threads(), count,
                   [&](std::size_t i) { destinations[i] = owners.owner(names[i]); });
    });
    const auto hashes = router.send(
        count, [&](std::size_t i) { return destinations[i]; },
        [&](std::size_t i, int) { return std::hash<std::string_view>()(names[i]); });
    const auto issue = [&](const auto& arrived) {
      return world.together([&] { return registry.tickets_for(arrived, hashes); });
    };
    const auto issued = ranks == 1 ? issue(names) : issue(send_names(world, names, destinations));
    router.reply([&](std::size_t k) { return issued[k]; },
                 [&](std::size_t i, std::size_t ticket) {
                   replies[i] = ticket * ranks + to_size(destinations[i]);
                 });
    parallel_for(context.threads(), count / 2, [&](std::size_t i) {
      tickets[begin / 2 + i] = IdPair{replies[2 * i], replies[2 * i + 1]}.low();
    });
    text.release_front(text.size() - rest.size());
  });
  return tickets;
}

}  // namespace

Compacted compact_names(const Context& context, Buffer<char> ends, Buffer<char> lone) {
  const Communicator& world = context.world();
  const NameList sample = sample_of(world, {view_of(ends), view_of(lone)});
  std::vector<std::string_view> keys(sample.size());
  for (std::size_t i = 0; i < keys.size(); ++i) keys[i] = sample[i];
  const KeyRanges<std::string_view> owners(std::move(keys), world.size());

  Registry registry(context.threads());
  register_all(context, std::move(lone), owners, registry);
  IdPairs tickets{register_all(context, std::move(ends), owners, registry), {}};
  context.require_memory(static_cast<double>(registry.bytes()), purpose);
  auto sorted = world.together([&] { return registry.sorted(); });
  Partition partition = ranges_of(world, sorted.first.size());

  Router router(world, context.threads());
  const std::size_t ranks = to_size(world.size());
  Buffer<Tuple> tuples = renumber(context, std::move(tickets), [&](std::span<std::uint64_t> batch) {
    const auto asked = router.send(
        batch.size(), [&](std::size_t i) { return batch[i] % ranks; },
        [&](std::size_t i, int) { return batch[i] / ranks; });
    router.reply(
        [&](std::size_t k) { return partition.index(world.rank(), sorted.second[asked[k]]); },
        [&](std::size_t i, Index index) { batch[i] = to_size(index); });
  });
  IdPiece piece{IdKind::names, std::move(partition), {}, std::move(sorted.first)};
  return {std::move(tuples), {context, std::make_shared<IdPiece>(std::move(piece))}};
}

}  // namespace skerry::detail
