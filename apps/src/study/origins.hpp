#pragma once

#include "study/journal.hpp"

namespace skerry::app::study {

/// Collective. Notes in the study's folder what each input's rows are measured on: the sizes and
/// times of its files, and the `options`. Throws an Error if it has rows of something else, which
/// would be taken for the present ones.
void note_origins(const Context& context, const Journal& journal, const std::string& folder,
                  const std::vector<std::string>& inputs, const std::string& options);

}  // namespace skerry::app::study
