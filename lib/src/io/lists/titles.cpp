#include "io/lists/titles.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>

#include "io/fields.hpp"

namespace skerry::detail {
namespace {

enum class Certainty { always, with_a_word_for_vertex, never };

struct Opposites {
  std::string_view source;
  std::string_view target;
  Certainty certainty = Certainty::always;
  bool is_suffix = false;
};

constexpr std::array<Opposites, 18> opposites{{
    {"source", "target"},
    {"source", "destination"},
    {"source", "dest"},
    {"src", "dst"},
    {"src", "dest"},
    {"src", "tgt"},
    {"src", "trg"},
    {"from", "to"},
    {"origin", "destination"},
    {"origin", "dest"},
    {"sender", "recipient"},
    {"sender", "receiver"},
    {"tail", "head"},
    {"start", "end", Certainty::with_a_word_for_vertex},
    {"1", "2", Certainty::with_a_word_for_vertex, true},
    {"a", "b", Certainty::with_a_word_for_vertex, true},
    {"u", "v", Certainty::with_a_word_for_vertex},
    {"i", "j", Certainty::never},
}};

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// So that `From Node`, `from_node` and `FromNode` are one word.
std::string normalized(std::string_view title) {
  std::string word = lower_case(title);
  std::erase_if(word,
                [](char c) { return std::string_view(" _-:.#%").find(c) != std::string::npos; });
  return word;
}

std::string without_unit(std::string_view title) {
  return normalized(title.substr(0, title.find_first_of("([")));
}

bool is_unit(std::string_view word) {
  return is_one_of(word, {"mm", "cm",  "m",   "km",  "meters",  "metres",  "mi",   "miles",
                          "ft", "g",   "kg",  "t",   "ms",      "s",       "sec",  "min",
                          "h",  "usd", "eur", "gbp", "seconds", "minutes", "hours"});
}

bool is_time(std::string_view word) {
  return is_one_of(word, {"time", "timestamp", "ts", "unixts", "unixtime", "datetime", "date",
                          "year", "month", "day", "hour", "valid", "createdat"});
}

// A title that has one of two opposites, and what is left of it.
struct EndTitle {
  std::size_t column;
  const Opposites* words;
  bool is_source;
  std::string stem;

  bool is_certain() const {
    if (stem.empty()) return words->certainty == Certainty::always;
    return words->certainty != Certainty::never &&
           is_one_of(stem, {"id", "node", "nodeid", "vertex", "vertexid"});
  }

  // One letter or digit says little, unless the rest is a word for a thing.
  EndColumns::Evidence evidence() const {
    if (is_certain()) return EndColumns::Evidence::certain;
    const bool is_clear =
        words->source.size() > 1 ||
        is_one_of(stem,
                  {"",     "v",    "x",       "var",    "col",    "column",  "name",      "item",
                   "word", "user", "userid",  "person", "author", "actor",   "character", "player",
                   "team", "gene", "protein", "entity", "city",   "country", "station",   "point"});
    return is_clear ? EndColumns::Evidence::likely : EndColumns::Evidence::faint;
  }
};

std::vector<EndTitle> end_titles(const Titles& titles) {
  constexpr std::size_t widest = 256;
  std::vector<EndTitle> found;
  for (std::size_t column = 0; column < std::min(titles.size(), widest); ++column) {
    const std::string title = without_unit(titles[column]);
    for (const Opposites& words : opposites) {
      for (const std::string_view word : {words.source, words.target}) {
        const bool leads = !words.is_suffix && title.starts_with(word);
        if (!leads && (!title.ends_with(word) || title == word)) continue;
        std::string stem = title.substr(leads ? word.size() : 0, title.size() - word.size());
        if (words.is_suffix && stem.find_first_not_of("0123456789") == stem.npos) continue;
        found.push_back({column, &words, word == words.source, std::move(stem)});
      }
    }
  }
  return found;
}

template <class Test>
std::vector<EndColumns> pairs_where(const std::vector<EndTitle>& titles, Test&& test) {
  std::vector<EndColumns> pairs;
  for (const EndTitle& source : titles) {
    for (const EndTitle& target : titles) {
      if (!source.is_source || target.is_source || !test(source, target)) continue;
      // In a knowledge graph, the head comes first and is the source.
      if (target.words->target == "head" && target.column < source.column) continue;
      const auto is_same = [&](const EndColumns& pair) {
        return pair.source == source.column && pair.target == target.column;
      };
      if (std::ranges::any_of(pairs, is_same)) continue;
      pairs.push_back({source.column, target.column, source.evidence(), source.words->is_suffix});
    }
  }
  return pairs;
}

}  // namespace

std::vector<EndColumns> ends_named_by(const Titles& titles) {
  const std::vector<EndTitle> found = end_titles(titles);
  const auto match = [](const EndTitle& source, const EndTitle& target) {
    return source.words == target.words && source.stem == target.stem && !is_time(source.stem);
  };
  const auto are_certain = [](const EndTitle& source, const EndTitle& target) {
    return source.is_certain() && target.is_certain();
  };
  // Beside `source` and `target`, `source_id` and `target_id` only say the same again.
  const auto is_plainest = [&](const EndTitle& title) {
    return std::ranges::none_of(found, [&](const EndTitle& other) {
      return other.words == title.words && !other.is_source && other.is_certain() &&
             other.stem.size() < title.stem.size();
    });
  };
  std::vector<EndColumns> pairs =
      pairs_where(found, [&](const EndTitle& source, const EndTitle& target) {
        return match(source, target) && are_certain(source, target) && is_plainest(source);
      });
  if (!pairs.empty()) return pairs;
  // In `user,to,source`, the last may tell where the row comes from.
  pairs = pairs_where(found, [&](const EndTitle& source, const EndTitle& target) {
    return are_certain(source, target) && (source.column < target.column || titles.size() == 2);
  });
  return pairs.empty() ? pairs_where(found, match) : pairs;
}

bool names_an_end(std::string_view title) {
  return std::ranges::any_of(end_titles({std::string(title)}), &EndTitle::is_certain);
}

bool names_a_weight(std::string_view title) {
  // Neo4j adds a type, as in `weight:float`.
  const std::string whole = without_unit(title.substr(0, title.find(':')));
  std::string_view rest = whole;
  if (rest.starts_with("edge")) rest.remove_prefix(4);
  if (is_one_of(rest, {"w", "wt", "weights"})) return true;
  for (const std::string_view word : {"weight", "value", "cost", "distance", "dist", "length"}) {
    if (!rest.starts_with(word)) continue;
    rest.remove_prefix(word.size());
    if (rest.starts_with("in")) rest.remove_prefix(2);
    return rest.empty() || is_unit(rest);
  }
  return false;
}

bool names_an_index(std::string_view title) {
  return is_one_of(normalized(title), {"", "index", "unnamed0"});
}

bool names_a_key(std::string_view title) {
  return is_one_of(normalized(title),
                   {"id", "key", "no", "nr", "row", "rowid", "edge", "edgeid", "link", "linkid"});
}

bool names_a_time(std::string_view title) {
  return is_time(without_unit(title));
}

bool names_a_measure(std::string_view title) {
  const std::string word = without_unit(title);
  return names_a_weight(title) || is_time(word) || (word.size() > 1 && is_unit(word)) ||
         is_one_of(word, {"count",    "n",        "amount", "quantity", "qty",      "total",
                          "size",     "bytes",    "score",  "rating",   "strength", "frequency",
                          "freq",     "capacity", "flow",   "volume",   "price",    "fare",
                          "duration", "days",     "years",  "depth",    "sign"});
}

bool ends_with_id(std::string_view title) {
  return normalized(title).ends_with("id");
}

bool is_same_title(std::string_view title, std::string_view word) {
  return normalized(title) == normalized(word);
}

std::optional<std::size_t> column_titled(const Titles& titles, std::string_view word) {
  auto found = std::ranges::find(titles, word);
  if (found == titles.end()) {
    found = std::ranges::find_if(titles, [&](auto& title) { return is_same_title(title, word); });
  }
  if (found == titles.end() || word.empty()) return std::nullopt;
  return static_cast<std::size_t>(found - titles.begin());
}

}  // namespace skerry::detail
