#include "personalize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <optional>
#include <string>

#include "skerry/csv.hpp"
#include "skerry/error.hpp"
#include "skerry/text.hpp"

namespace skerry::app {
namespace {

// One item of the list. Each ends with a comma, which the last is given.
struct PersonalItem {
  std::string name;
  std::optional<std::string_view> weight;
  std::size_t length;  // With its comma.
};

// The item that `text` starts with, if its name is spelt by the first `spelt` characters.
std::optional<PersonalItem> item_with(std::string name, std::size_t spelt, std::string_view text) {
  const std::size_t comma = text.find(',', spelt);
  if (comma == spelt) return PersonalItem{std::move(name), std::nullopt, comma + 1};
  if (comma == text.npos || text[spelt] != '=') return std::nullopt;
  return PersonalItem{std::move(name), text.substr(spelt + 1, comma - spelt - 1), comma + 1};
}

std::optional<PersonalItem> quoted_item(std::string_view text) {
  if (!text.starts_with('"')) return std::nullopt;
  std::string name;
  for (std::size_t at = 1; at + 1 < text.size(); name += text[at++]) {
    if (text[at] == '"' && text[++at] != '"') return item_with(name, at, text);
  }
  return std::nullopt;
}

// The reading that knows no names.
PersonalItem plain_item(std::string_view text) {
  if (const auto item = quoted_item(text)) return *item;
  const std::string_view item = text.substr(0, text.find(','));
  const std::string_view name = item.substr(0, item.rfind('='));
  return item_with(std::string(name), name.size(), text).value();
}

bool is_weight(std::string_view text) {
  double weight = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), weight);
  return failure == std::errc() && end == text.data() + text.size();
}

// Those that `text` may start with. Quotes around a vertex's name leave no other.
std::vector<PersonalItem> named_items(std::string_view text, const IdTable& ids) {
  if (const auto item = quoted_item(text)) {
    if (std::ranges::count(ids.leading_names(item->name), item->name.size()) > 0) return {*item};
  }
  std::vector<PersonalItem> items;
  for (const std::size_t length : ids.leading_names(text)) {
    const auto item = item_with(std::string(text.substr(0, length)), length, text);
    if (item && is_weight(item->weight.value_or("1"))) items.push_back(*item);
  }
  return items;
}

VertexValue<double> look_up(const PersonalItem& item, const IdTable& ids) {
  return {ids.find(item.name), parse_real("a personal weight", item.weight.value_or("1"))};
}

Error two_readings(const PersonalItem& one, const PersonalItem& other) {
  std::string first;
  std::string second;
  append_quoted(one.name, first);
  append_quoted(other.name, second);
  return {Fault::bad_input,
          fmt::format("--personalize may mean the vertex {0} or {1}; put each name in double "
                      "quotes, as in --personalize '{0}=1'",
                      first, second)};
}

}  // namespace

std::vector<Jump> parse_personal(std::string_view list, const IdTable& ids) {
  const std::string whole = std::string(list) + ',';
  const std::string_view text = whole;
  // The items that end at each place that some reading reaches.
  std::map<std::size_t, std::vector<PersonalItem>> ending_at{{0, {}}};
  for (auto place = ending_at.begin(); place->first < text.size(); ++place) {
    const std::string_view rest = text.substr(place->first);
    std::vector<PersonalItem> items = named_items(rest, ids);
    if (items.empty() && std::next(place) == ending_at.end()) {
      // It is a number, or else this says what is wrong with it.
      look_up(items.emplace_back(plain_item(rest)), ids);
    }
    for (const PersonalItem& item : items) ending_at[place->first + item.length].push_back(item);
  }

  std::vector<Jump> personal;
  for (std::size_t end = text.size(); end > 0; end -= ending_at[end].front().length) {
    const std::vector<PersonalItem>& items = ending_at[end];
    if (items.size() > 1) throw two_readings(items[0], items[1]);
    personal.push_back(look_up(items.front(), ids));
  }
  std::ranges::reverse(personal);
  return personal;
}

}  // namespace skerry::app
