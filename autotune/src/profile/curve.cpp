#include <algorithm>
#include <cmath>

#include "skerry/profile.hpp"

namespace skerry::autotune {

double Curve::operator()(double x) const {
  const auto above = std::find_if(points.begin(), points.end(), [&](Point p) { return p.x > x; });
  if (above == points.begin()) return points.at(0).y;
  const Point below = above[-1];
  if (above == points.end()) return below.y;
  return std::lerp(below.y, above->y, (x - below.x) / (above->x - below.x));
}

}  // namespace skerry::autotune
