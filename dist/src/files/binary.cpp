// Each section is one array, of which every rank reads or writes a stretch. The stretches' CRCs
// combine into the section's, so the file does not depend on who wrote it or who reads it.

#include "files/binary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "files/ids/id_piece.hpp"
#include "files/output_file.hpp"
#include "files/output_stream.hpp"
#include "skerry/detail/io/checksum.hpp"
#include "skerry/detail/parallel.hpp"

namespace skerry::detail {
namespace {

using Section = BinaryHeader::Section;
using Ids = BinaryHeader::Ids;

// A step is checked while it is still in the core's cache.
constexpr std::size_t step_items = 1 << 14;

// Calls `visit(begin, bytes)` on each step of this rank's items. Returns their checksum.
template <class T, class Visit>
Checksum for_each_step(int threads, std::size_t count, Visit&& visit) {
  // A thread takes a run of steps, so that no two of them fault in the same huge page.
  constexpr std::size_t run_items = 32 * step_items;
  std::vector<Checksum> runs(divide_up(count, run_items));
  parallel_chunks(threads, count, run_items, [&](std::size_t begin, std::size_t end) {
    for (std::size_t at = begin; at < end; at += step_items) {
      runs[begin / run_items].add(visit(at, std::min(step_items, end - at) * sizeof(T)));
    }
  });
  return Checksum::joined(runs);
}

template <class T>
std::string_view bytes_at(const T* items, std::size_t bytes) {
  return {reinterpret_cast<const char*>(items), bytes};
}

// Calls `visit(section, items)` on this rank's stretch of each section that there is, in order.
template <class Visit>
void for_each_section(const Entries& entries, Visit&& visit) {
  visit(Section::tuples, std::span<const Tuple>(entries.tuples));
  std::visit(
      [&]<class Kind>(const Kind& values) {
        if constexpr (!std::is_same_v<Kind, std::monostate>)
          visit(Section::values, std::span<const typename Kind::value_type>(values));
      },
      entries.values);
  const IdPiece* piece = entries.ids.piece();
  if (piece == nullptr) return;
  piece->kind == IdKind::names ? visit(Section::ids, std::span<const char>(piece->names.text()))
                               : visit(Section::ids, std::span<const std::int64_t>(piece->numbers));
}

// Writes the sections as it sums them up, if there is a `file`.
BinaryHeader sealed_header(const Entries& entries, const OutputFile* file) {
  const Communicator& world = entries.context.world();
  BinaryHeader header;
  header.rows = to_size(entries.rows);
  header.columns = to_size(entries.columns);
  header.symmetry = static_cast<std::uint8_t>(entries.symmetry);
  header.value_kind = static_cast<std::uint8_t>(entries.values.index());
  header.first_id = entries.ids.first();
  if (const IdPiece* piece = entries.ids.piece())
    header.id_kind = static_cast<std::uint8_t>(static_cast<int>(piece->kind) + 1);

  for_each_section(entries, [&]<class T>(Section section, std::span<const T> items) {
    const std::uint64_t start = header.offset(section) + world.sum_before(items.size_bytes());
    const auto write_step = [&](std::size_t at, std::size_t bytes) {
      if (file != nullptr) file->write(start + at * sizeof(T), bytes_at(&items[at], bytes));
      return bytes_at(&items[at], bytes);
    };
    Checksum mine;
    const auto work = [&] {
      mine = for_each_step<T>(entries.context.threads(), items.size(), write_step);
    };
    file != nullptr ? file->writing(work) : world.together(work);
    const Checksum sum = Checksum::joined(world.allgather(mine));
    header.bytes[section] = sum.bytes;
    header.checksums[section] = sum.crc;
  });
  header.seal();
  return header;
}

void stream_binary(const Entries& entries, const Output& output) {
  const Communicator& world = entries.context.world();
  const BinaryHeader header = sealed_header(entries, nullptr);
  OutputStream stream(world, output);
  stream.append(bytes_at(&header, world.rank() == 0 ? sizeof header : 0));
  for_each_section(entries, [&](Section, auto items) {
    stream.append(bytes_at(items.data(), items.size_bytes()));
  });
}

class BinaryReader {
 public:
  BinaryReader(const Context& context, const Source& source)
      : context_(context),
        file_(world().together([&] { return File::for_reading(source); })),
        header_(world().together([&] { return BinaryHeader::read(file_); })) {}

  Entries read(bool with_values) const {
    Entries entries{context_, static_cast<Index>(header_.rows), static_cast<Index>(header_.columns),
                    static_cast<Symmetry>(header_.symmetry)};
    const std::uint64_t kept = header_.bytes[Section::tuples] + header_.bytes[Section::values] +
                               2 * header_.bytes[Section::ids];
    context_.require_memory(static_cast<double>(kept) / world().size(), "reading " + file_.name());
    entries.ids = read_ids();
    entries.tuples = read_tuples();
    if (header_.value_kind == 1) entries.values = read_share<double>(Section::values);
    if (header_.value_kind == 2) entries.values = read_share<std::int64_t>(Section::values);
    if (header_.value_kind == 3) entries.values = read_share<std::complex<double>>(Section::values);
    if (!with_values) entries.values = {};
    return entries;
  }

 private:
  const Communicator& world() const { return context_.world(); }

  void require(bool holds, const char* otherwise) const {
    if (world().any(!holds)) throw content_error(file_.name(), otherwise);
  }

  // Reads this rank's even share of a section, and shows each step of it to `inspect`.
  template <class T, class Inspect>
  Buffer<T> read_share(Section section, Inspect&& inspect) const {
    const std::uint64_t total = header_.bytes[section] / sizeof(T);
    const std::uint64_t first = share_start(total, world().rank(), world().size());
    auto items = world().together(
        [&] { return Buffer<T>(share_start(total, world().rank() + 1, world().size()) - first); });
    const auto read_step = [&](std::size_t at, std::size_t bytes) {
      const std::uint64_t offset = header_.offset(section) + (first + at) * sizeof(T);
      if (file_.read(offset, &items[at], bytes) < bytes) {
        throw content_error(file_.name(), "was cut off while it was being read");
      }
      inspect(std::span<const T>(&items[at], bytes / sizeof(T)));
      return bytes_at(&items[at], bytes);
    };
    const Checksum mine = world().together(
        [&] { return for_each_step<T>(context_.threads(), items.size(), read_step); });
    header_.check(section, Checksum::joined(world().allgather(mine)).crc, file_.name());
    return items;
  }

  template <class T>
  Buffer<T> read_share(Section section) const {
    return read_share<T>(section, [](std::span<const T>) {});
  }

  Buffer<Tuple> read_tuples() const {
    std::atomic<bool> all_inside = true;
    auto tuples = read_share<Tuple>(Section::tuples, [&](std::span<const Tuple> step) {
      if (!header_.contains(step)) all_inside = false;
    });
    require(all_inside, "found an entry outside the rows and columns that the header gives");
    return tuples;
  }

  // Whether all ranks' keys rise, given whether this rank's do, and its first and last as text.
  bool rises_across_ranks(bool rises_here, const std::string& first,
                          const std::string& last) const {
    const std::vector<std::string> lasts = world().allgather(last);
    const auto is_below = [&](const std::string& key) { return key < first; };
    return rises_here &&
           (first.empty() || std::all_of(lasts.begin(), lasts.begin() + world().rank(), is_below));
  }

  IdPiece read_numbers(IdKind kind) const {
    Buffer<std::int64_t> ids = read_share<std::int64_t>(Section::ids);
    const auto key = [&](std::int64_t id) {
      return sort_key(static_cast<std::uint64_t>(id), kind);
    };
    const auto falls = [&](std::int64_t a, std::int64_t b) { return key(a) >= key(b); };
    const auto text = [&](std::size_t i) {
      return ids.empty() ? "" : fmt::format("{:016x}", key(ids[i]));
    };
    require(rises_across_ranks(std::adjacent_find(ids.begin(), ids.end(), falls) == ids.end(),
                               text(0), text(ids.size() - 1)),
            "found ids that do not ascend");
    return {kind, ranges_of(world(), ids.size()), std::move(ids)};
  }

  // A name that straddles ranks goes to the one that has read its line feed.
  NameList read_whole_names() const {
    const Buffer<char> share = read_share<char>(Section::ids);
    const std::string_view text(share.data(), share.size());
    const std::size_t whole = text.rfind('\n') + 1;
    const std::vector<char> has_end = world().allgather(static_cast<char>(whole > 0));
    const auto heir = std::find(has_end.begin() + world().rank() + 1, has_end.end(), 1);
    require(whole == text.size() || heir != has_end.end(), "found a last name without an end");
    std::vector<std::string> outgoing(has_end.size());
    world().together([&] {
      outgoing[to_size(world().rank())] = text.substr(0, whole);
      if (whole < text.size()) outgoing[to_size(heir - has_end.begin())] = text.substr(whole);
    });
    return exchange_names(world(), outgoing);
  }

  IdPiece read_names() const {
    NameList names = read_whole_names();
    bool rises = true;
    for (std::size_t i = 0; i < names.size(); ++i) rises &= (i == 0 ? "" : names[i - 1]) < names[i];
    const auto text = [&](std::size_t i) { return std::string(names.size() == 0 ? "" : names[i]); };
    require(rises_across_ranks(rises, text(0), text(names.size() - 1)),
            "found names that do not ascend");
    require(world().sum(names.size()) == header_.rows, "found more or fewer names than rows");
    return {IdKind::names, ranges_of(world(), names.size()), {}, std::move(names)};
  }

  IdTable read_ids() const {
    const auto kind = static_cast<Ids>(header_.id_kind);
    if (kind == Ids::consecutive) {
      return IdTable::numbered(context_, static_cast<Index>(header_.rows), header_.first_id);
    }
    return {context_,
            std::make_shared<IdPiece>(
                kind == Ids::names ? read_names()
                                   : read_numbers(static_cast<IdKind>(header_.id_kind - 1)))};
  }

  Context context_;
  File file_;
  BinaryHeader header_;
};

}  // namespace

Entries read_binary(const Context& context, const Source& source, bool with_values) {
  return BinaryReader(context, source).read(with_values);
}

void write_binary(const Entries& entries, const Output& output) {
  if (output.is_stream) return stream_binary(entries, output);
  OutputFile file(entries.context, output);
  const BinaryHeader header = sealed_header(entries, &file);
  file.writing([&] {
    if (entries.context.world().rank() == 0) file.write(0, bytes_at(&header, sizeof header));
  });
  file.commit();
}

}  // namespace skerry::detail
