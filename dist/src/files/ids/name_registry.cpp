// Most names have been seen before. So all threads first look their share of a batch up, in tables
// that nothing changes meanwhile. Then each thread adds the rest to the one table that is its own.

#include "files/ids/name_registry.hpp"

#include <array>
#include <bit>
#include <numeric>
#include <optional>

#include "skerry/detail/io/text_words.hpp"
#include "skerry/detail/parallel_sort.hpp"
#include "skerry/detail/prefetch.hpp"

namespace skerry::detail {
namespace {

// The first two words of a line, with zeros after its end. They hold most names whole.
using Head = std::array<TextWord, 2>;

// A name with its line feed.
struct Line {
  Head head;
  const char* text;
  std::size_t length;
  std::uint64_t hash;  // The high half picks the set, and the low half the slot.

  static Line at(const char* text) {
    const TextWord first = word_at(text);
    const TextWord first_end = marks_of(first, '\n');
    const TextWord second = first_end != 0 ? 0 : word_at(text + sizeof first);
    TextWord end = marks_of(second, '\n');
    Line line{{up_to_mark(first, first_end), up_to_mark(second, end)}, text, 0, 0};
    line.length = before_mark(first_end) + (first_end != 0 ? 0 : before_mark(end));
    line.hash = stir(line.head[0]) ^ line.head[1];
    for (end |= first_end; end == 0; line.length += before_mark(end)) {
      const TextWord word = word_at(text + line.length);
      end = marks_of(word, '\n');
      line.hash = stir(line.hash) ^ up_to_mark(word, end);
    }
    ++line.length;
    line.hash = mix(line.hash);
    return line;
  }

  static std::uint64_t stir(std::uint64_t hash) { return std::rotl(hash * 0x9E3779B97F4A7C15, 31); }

  std::uint32_t low_hash() const { return static_cast<std::uint32_t>(hash); }
  bool has_tail() const { return length > sizeof head; }

  bool has_tail_of(const char* other) const {
    std::size_t at = sizeof head;
    for (; length - at > sizeof(TextWord); at += sizeof(TextWord)) {
      if (word_at(text + at) != word_at(other + at)) return false;
    }
    return (word_at(text + at) ^ word_at(other + at)) << (64 - 8 * (length - at)) == 0;
  }
};

}  // namespace

// Distinct names, numbered as they come.
class alignas(128) NameRegistry::Set {
 public:
  struct Slot {
    Head head;
    std::uint32_t hash;
    std::uint32_t count;  // The name's number plus 1, so that 0 marks a free slot.
    std::size_t start;
  };

  std::size_t size() const { return starts_.size() - 1; }
  std::size_t text_bytes() const { return starts_.back(); }
  std::size_t bytes() const {
    return text_bytes() + starts_.size() * sizeof(std::size_t) + slots_.size() * sizeof(Slot);
  }
  std::string_view operator[](std::size_t number) const {
    return {text_.data() + starts_[number], starts_[number + 1] - starts_[number] - 1};
  }

  // The two places that a search may read; to find the second, it reads the first.
  void prefetch_slot(const Line& line) const { prefetch(&slots_[home(line.low_hash())]); }
  void prefetch_tail(const Line& line) const {
    const char* text = text_.data() + slots_[home(line.low_hash())].start;
    prefetch(text + sizeof line.head);
    prefetch(text + round_up(line.length, sizeof(TextWord)) - 1);
  }

  // The slot that has the name, or else the free one where it belongs.
  Slot& slot_for(const Line& line) {
    for (std::size_t s = home(line.low_hash());; s = home(s + 1)) {
      Slot& slot = slots_[s];
      if (((slot.head[0] ^ line.head[0]) | (slot.head[1] ^ line.head[1])) == 0) {
        if (!line.has_tail()) return slot;
        if (slot.hash == line.low_hash() && line.has_tail_of(text_.data() + slot.start))
          return slot;
      }
      if (slot.count == 0) return slot;
    }
  }

  std::size_t admit(const Line& line) {
    if (3 * size() >= 2 * slots_.size()) grow();
    Slot& slot = slot_for(line);
    if (slot.count == 0) {
      slot = {line.head, line.low_hash(), static_cast<std::uint32_t>(size() + 1), text_bytes()};
      starts_.push_back(slot.start + line.length);
      if (text_bytes() > text_.size()) text_.grow(2 * text_bytes());
      std::copy_n(line.text, line.length, text_.data() + slot.start);
    }
    return slot.count - 1;
  }

 private:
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
  Buffer<char> text_{16};
  std::vector<std::size_t> starts_{0};
};

// One thread's lines of a batch.
struct alignas(128) NameRegistry::Share {
  struct Unseen {
    Line line;
    std::size_t number;  // In the share.
  };

  std::vector<std::uint64_t> tickets;
  std::vector<std::vector<Unseen>> unseen;  // By set.
  std::size_t first = 0;                    // Among all lines of the batch.
};

NameRegistry::NameRegistry(int threads)
    : threads_(threads), sets_(to_size(threads)), shares_(to_size(threads)) {
  for (Share& share : shares_) share.unseen.resize(sets_.size());
}

NameRegistry::~NameRegistry() = default;

std::size_t NameRegistry::bytes() const {
  return std::transform_reduce(sets_.begin(), sets_.end(), std::size_t{0}, std::plus(),
                               std::mem_fn(&Set::bytes));
}

std::size_t NameRegistry::set_of(std::uint64_t hash) const {
  return (hash >> 32) * sets_.size() >> 32;
}

std::uint64_t NameRegistry::ticket_of(std::size_t set, std::size_t number) const {
  return number * sets_.size() + set;
}

std::string_view NameRegistry::name_of(std::uint64_t ticket) const {
  return sets_[ticket % sets_.size()][ticket / sets_.size()];
}

std::span<const std::uint64_t> NameRegistry::tickets_for(std::string_view lines) {
  const auto line_from = [&](std::size_t at) {
    return lines.data() + (at == 0 ? 0 : lines.find('\n', at - 1) + 1);
  };
  parallel_shares(threads_, lines.size(), [&](std::size_t part, std::size_t from, std::size_t to) {
    look_up(line_from(from), line_from(to), shares_[part]);
  });
  std::size_t count = 0;
  for (Share& share : shares_) share.first = std::exchange(count, count + share.tickets.size());
  tickets_.resize(count);
  parallel_tasks(threads_, sets_.size(), [&](std::size_t set) {
    for (Share& share : shares_) admit(set, share);
  });
  parallel_tasks(threads_, shares_.size(), [&](std::size_t part) {
    std::ranges::copy(shares_[part].tickets, tickets_.data() + shares_[part].first);
  });
  return tickets_;
}

// Stage by stage on a few lines, so that the waits for memory overlap.
void NameRegistry::look_up(const char* text, const char* end, Share& share) {
  share.tickets.clear();
  for (std::vector<Share::Unseen>& list : share.unseen) list.clear();
  std::array<Line, 128> scanned;
  while (text < end) {
    std::size_t count = 0;
    for (; count < scanned.size() && text < end; text += scanned[count++].length)
      scanned[count] = Line::at(text);
    const std::span<const Line> lines(scanned.data(), count);
    for (const Line& line : lines) sets_[set_of(line.hash)].prefetch_slot(line);
    for (const Line& line : lines) {
      if (line.has_tail()) sets_[set_of(line.hash)].prefetch_tail(line);
    }
    for (const Line& line : lines) {
      const std::size_t set = set_of(line.hash);
      const std::size_t known = sets_[set].slot_for(line).count;
      if (known == 0) share.unseen[set].push_back({line, share.tickets.size()});
      share.tickets.push_back(ticket_of(set, known - 1));
    }
  }
}

void NameRegistry::admit(std::size_t set, Share& share) {
  constexpr std::size_t ahead = 16;
  const std::span<const Share::Unseen> unseen = share.unseen[set];
  for (std::size_t k = 0; k < unseen.size(); ++k) {
    if (k + ahead < unseen.size()) sets_[set].prefetch_slot(unseen[k + ahead].line);
    share.tickets[unseen[k].number] = ticket_of(set, sets_[set].admit(unseen[k].line));
  }
}

// How many bytes all names begin with, as URLs do.
std::size_t NameRegistry::shared_start() const {
  std::optional<std::string_view> start;
  for (const Set& set : sets_) {
    for (std::size_t number = 0; number < set.size(); ++number) {
      const std::string_view name = set[number];
      start = {name.begin(), std::ranges::mismatch(name, start.value_or(name)).in1};
    }
  }
  return start.value_or("").size();
}

NameRegistry::Sorted NameRegistry::sorted() const {
  struct Key {
    Head head;  // Of the rest, with its bytes reversed so that it compares as the text does.
    std::uint64_t ticket;
  };
  std::vector<std::size_t> firsts{0};
  std::size_t bytes = 0;
  std::size_t largest = 0;
  for (const Set& set : sets_) {
    firsts.push_back(firsts.back() + set.size());
    bytes += set.text_bytes();
    largest = std::max(largest, set.size());
  }
  Buffer<Key> keys(firsts.back());
  const std::size_t shared = shared_start();
  parallel_tasks(threads_, sets_.size(), [&](std::size_t set) {
    for (std::size_t number = 0; number < sets_[set].size(); ++number) {
      const Head head = Line::at(sets_[set][number].data() + shared).head;
      keys[firsts[set] + number] = {{__builtin_bswap64(head[0]), __builtin_bswap64(head[1])},
                                    ticket_of(set, number)};
    }
  });
  parallel_sort(threads_, std::span<Key>(keys), [&](const Key& a, const Key& b) {
    if (a.head[0] != b.head[0]) return a.head[0] < b.head[0];
    if (a.head[1] != b.head[1]) return a.head[1] < b.head[1];
    return name_of(a.ticket) < name_of(b.ticket);
  });

  Buffer<char> text(bytes);
  std::vector<LocalIndex> positions(largest * sets_.size());
  char* next = text.data();
  for (std::size_t position = 0; position < keys.size(); ++position) {
    positions[keys[position].ticket] = static_cast<LocalIndex>(position);
    next += name_of(keys[position].ticket).copy(next, bytes);
    *next++ = '\n';
  }
  return {NameList(std::move(text)), std::move(positions)};
}

}  // namespace skerry::detail
