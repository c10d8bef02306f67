// What a story's moves ask for, as the data in a page.
#include <cmath>

#include "export/src/page_bodies.hpp"

namespace clearway::detail {
void add_guides(const Story& story, std::size_t arm, const PageBodies& bodies, JsonWriter& json) {
  const ArmStory& own = story.arms[arm];
  const auto in_frame = [&](const auto& guide) {
    return JsonWriter::object().add("frame", bodies.anchor(arm, guide.shot, guide.frame));
  };
  const auto stretch = [&](const Stretch& one) {
    JsonWriter fields = in_frame(one).add("tool", bodies.anchor(arm, one.shot, one.tool));
    fields.add("stage", std::to_string(one.shot));
    fields.add("begin", json_number(one.begin)).add("end", json_number(one.end));
    return fields;
  };
  const auto write_target = [&](const Target& target) {
    return in_frame(target).add("pose", json_pose(target.X_FT)).text();
  };
  const auto write_path = [&](const PathGuide& path) {
    JsonWriter fields = in_frame(path).add("points", json_points(path.points));
    if (path.stop) fields.add("stop", std::to_string(*path.stop));
    return fields.text();
  };
  const auto write_speed = [&](const SpeedGuide& guide) {
    JsonWriter fields = stretch(guide.stretch).add("isPath", json_bool(guide.is_path));
    if (std::isfinite(guide.speed)) fields.add("speed", json_number(guide.speed));
    if (guide.min_speed > 0) fields.add("minSpeed", json_number(guide.min_speed));
    if (!guide.tracked.empty())
      fields.add("tracked", json_string(guide.tracked)).add("drift", json_numbers(guide.drift));
    if (const auto& times = guide.follow_times)
      fields.add("followTimes", json_numbers(Eigen::Vector2d(times->begin, times->end)));
    return fields.text();
  };
  json.add("targets", json_list(own.targets, write_target)).add("paths", json_list(own.paths, write_path));
  json.add("traces", json_list(own.traces, [&stretch](const Stretch& one) { return stretch(one).text(); }));
  json.add("speeds", json_list(own.speeds, write_speed));
}
}  // namespace clearway::detail
