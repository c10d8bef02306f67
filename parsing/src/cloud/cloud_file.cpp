#include "parsing/src/cloud/cloud_file.hpp"

#include "clearway/core/error.hpp"

namespace clearway::detail {
void CloudFile::add(const Eigen::Vector3d& point) {
  require_room(points.size() + dropped + 1);
  if (point.allFinite()) {
    points.push_back(point);
  } else {
    ++dropped;
  }
}

void CloudFile::require_room(std::uint64_t count) const {
  if (count <= kMaxCloudPoints) return;
  refuse("the file has more than the limit of " + std::to_string(kMaxCloudPoints) + " points; crop it or thin it out");
}

void CloudFile::refuse(const std::string& problem) const { throw InputError(name, problem); }
}  // namespace clearway::detail
