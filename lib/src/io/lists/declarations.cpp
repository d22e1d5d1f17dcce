#include "io/lists/declarations.hpp"

#include "io/fields.hpp"
#include "io/numbers.hpp"

namespace skerry::detail {

// KONECT opens with `% sym unweighted` and `% EDGES ROWS COLUMNS`, and SNAP with
// `# Undirected graph: NAME` and `# Nodes: N Edges: M`.
Declarations read_declarations(const TextHead& head, std::size_t end) {
  Declarations said;
  Fields words(' ');
  for (std::size_t i = 0; i < end; ++i) {
    const std::string line = lower_case(trim(head[i]));
    if (!starts_comment(line)) continue;
    const std::size_t start = std::min(line.find_first_not_of("#%"), line.size());
    words.try_split(std::string_view(line).substr(start, line.find_first_of(",;") - start));
    const bool is_percent = line.front() == '%';
    const auto count = whole_number(words[said.konect ? 0 : 3]);
    if (is_percent && (words[0] == "sym" || words[0] == "asym" || words[0] == "bip")) {
      said.konect = true;
      said.undirected = words[0] == "sym";
      said.bipartite = words[0] == "bip";
    } else if (is_percent && words.size() == 1 && words[0] == "names") {
      said.named = true;
    } else if (words[0] == "undirected" || words[0] == "directed") {
      const std::string_view noun = words[words[1].find("weighted") != line.npos ? 2 : 1];
      const bool is_of_graph =
          noun.empty() || noun.starts_with("graph") || noun.starts_with("network");
      if (is_of_graph && !said.undirected) said.undirected = words[0] == "undirected";
    } else if (count && !said.claim && (said.konect ? words.size() == 3 : words[2] == "edges:")) {
      said.claim = {count->bits, head.number_of(i), said.konect};
    }
  }
  return said;
}

}  // namespace skerry::detail
