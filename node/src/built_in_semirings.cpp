#include "skerry/detail/code_of.hpp"

namespace skerry::detail {

SKERRY_SEMIRINGS_OF_NUMBERS(template, float)
SKERRY_SEMIRINGS_OF_NUMBERS(template, double)
SKERRY_SEMIRINGS_OF_NUMBERS(template, std::int64_t)
template const SemiringCode& code_of<OrAnd>();
template const SemiringCode& code_of<PlusTimes<std::int32_t>>();
template const SemiringCode& code_of<PlusTimes<Complex>>();

}  // namespace skerry::detail
