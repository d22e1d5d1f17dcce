#include "files/ids/id_piece.hpp"

#include <algorithm>

#include "skerry/detail/arithmetic.hpp"

namespace skerry::detail {

NameList::NameList(Buffer<char> text) : text_(std::move(text)) {
  starts_.reserve(to_size(std::count(text_.begin(), text_.end(), '\n')) + 1);
  const std::string_view all = this->text();
  for (std::size_t end = all.find('\n'); end != all.npos; end = all.find('\n', end + 1)) {
    starts_.push_back(end + 1);
  }
}

Partition ranges_of(const Communicator& ranks, std::size_t count) {
  std::vector<Index> starts{0};
  for (const std::size_t size : ranks.allgather(count)) {
    starts.push_back(starts.back() + static_cast<Index>(size));
  }
  return Partition::ranges(std::move(starts));
}

Partition ranges_of(const IdTable& ids) {
  return ids.piece() != nullptr ? ids.piece()->partition
                                : Partition::even(ids.size(), ids.context().world().size());
}

std::string with_plain_spaces(std::string_view name) {
  std::string plain(name);
  for (std::size_t at = 0; (at = plain.find("\xC2\xA0", at)) != plain.npos;)
    plain.erase(at, 1)[at] = ' ';
  return plain;
}

NameList exchange_names(const Communicator& ranks, const std::vector<std::string>& lines_for_rank) {
  std::string outgoing;
  std::vector<Extent> sent;
  ranks.together([&] {
    for (const std::string& lines : lines_for_rank) {
      sent.push_back({outgoing.size(), lines.size()});
      outgoing += lines;
    }
  });
  const std::vector<Extent> received = ranks.announce(sent);
  Buffer<char> incoming =
      ranks.together([&] { return Buffer<char>(received.back().offset + received.back().count); });
  ranks.all_to_all(outgoing.data(), sent, incoming.data(), received);
  return ranks.together([&] { return NameList(std::move(incoming)); });
}

}  // namespace skerry::detail
