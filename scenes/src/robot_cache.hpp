#pragma once
#include <list>
#include <mutex>

#include "clearway/parsing/load_robot.hpp"
#include "clearway/planning/planner.hpp"

namespace clearway::detail {
/// The robots and planners that were used last. Any number of threads may use it; they wait while one loads, so that
/// nothing is loaded twice. Each call adds the microseconds that it spent loading, if any, to `load_us`.
class RobotCache {
 public:
  [[nodiscard]] Robot robot(const std::filesystem::path& model, const LoadOptions& options, double& load_us);
  /// A planner for a group with the same robot, joints, limits and held values as `group`.
  [[nodiscard]] Planner planner(const JointGroup& group, double& load_us);

 private:
  struct Entry {
    std::filesystem::path model;
    LoadOptions options;
    Robot robot;
  };
  struct KeptPlanner {
    Planner planner;
    std::size_t uses = 1;
  };
  std::mutex mutex_;
  std::list<Entry> robots_;  // Both lists have the latest first.
  std::list<KeptPlanner> planners_;
};
}  // namespace clearway::detail
