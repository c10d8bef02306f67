#include "scenes/src/robot_cache.hpp"

#include <algorithm>

#include "clearway/collision/internal/fit_hulls.hpp"
#include "clearway/core/internal/deadline.hpp"

namespace clearway::detail {
namespace {
constexpr std::size_t kKept = 16;
/// A robot that is used this often has all its hulls fitted, so that later plans do not stop to fit them. A lower count
/// makes short runs pay for hulls that they never need.
constexpr std::size_t kUsesToFitHulls = 4;

/// Finds a match and moves it to the front.
template <class Item, class Match>
Item* recall(std::list<Item>& items, const Match& match) {
  const auto found = std::ranges::find_if(items, match);
  if (found == items.end()) return nullptr;
  items.splice(items.begin(), items, found);
  return &items.front();
}

template <class Item>
const Item& remember(std::list<Item>& items, Item item) {
  items.push_front(std::move(item));
  if (items.size() > kKept) items.pop_back();
  return items.front();
}

/// A relative path means another file once the program changes its working folder.
std::filesystem::path anchored(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path whole = std::filesystem::absolute(path, error);
  return error ? path : whole;
}

LoadOptions anchored(LoadOptions options) {
  options.srdf = anchored(options.srdf);
  options.joint_limits = anchored(options.joint_limits);
  for (auto& folder : options.package_path) folder = anchored(folder);
  for (auto& [name, folder] : options.packages) folder = anchored(folder);
  return options;
}

bool same(const LoadOptions& a, const LoadOptions& b) {
  const auto fields = [](const LoadOptions& o) {
    return std::tie(o.srdf, o.joint_limits, o.packages, o.package_path, o.args, o.bounds, o.waived_links,
                    o.read_meshes);
  };
  return fields(a) == fields(b) && a.X_WR.matrix() == b.X_WR.matrix();
}

bool same_robot(const JointGroup& a, const JointGroup& b) {
  return &a.robot().description() == &b.robot().description();
}

bool same_guesses(const JointGroup& a, const JointGroup& b) {
  return std::ranges::all_of(a.held(), [&](const auto& held) {
    return a.options().held.contains(held.first) == b.options().held.contains(held.first);
  });
}

bool same(const JointGroup& a, const JointGroup& b) {
  return same_robot(a, b) && a.joint_names() == b.joint_names() && a.held() == b.held() && same_guesses(a, b) &&
         a.limits().velocity == b.limits().velocity && a.limits().acceleration == b.limits().acceleration &&
         a.limits().jerk == b.limits().jerk && a.options().torque == b.options().torque;
}
}  // namespace

Robot RobotCache::robot(const std::filesystem::path& model, const LoadOptions& options, double& load_us) {
  std::filesystem::path model_key = anchored(model);
  LoadOptions options_key = anchored(options);
  const std::scoped_lock lock(mutex_);
  const auto matches = [&](const Entry& entry) { return entry.model == model_key && same(entry.options, options_key); };
  if (const Entry* known = recall(robots_, matches)) return known->robot;
  const auto start = std::chrono::steady_clock::now();
  Robot loaded = load_robot(model, options);
  load_us += microseconds_since(start);
  return remember(robots_, Entry{std::move(model_key), std::move(options_key), std::move(loaded)}).robot;
}

Planner RobotCache::planner(const JointGroup& group, double& load_us) {
  const std::scoped_lock lock(mutex_);
  const auto start = std::chrono::steady_clock::now();
  if (KeptPlanner* known =
          recall(planners_, [&](const KeptPlanner& one) { return same(one.planner.group(), group); })) {
    if (++known->uses == kUsesToFitHulls && fit_all_hulls(group.robot())) load_us += microseconds_since(start);
    return known->planner;
  }
  const KeptPlanner* sibling =
      recall(planners_, [&](const KeptPlanner& one) { return same_robot(one.planner.group(), group); });
  Planner made(sibling != nullptr ? CollisionModel(group, sibling->planner.model()) : CollisionModel(group));
  load_us += microseconds_since(start);
  return remember(planners_, KeptPlanner{std::move(made)}).planner;
}
}  // namespace clearway::detail
