#include "planning/src/proof/arm_course.hpp"

#include <algorithm>

#include "clearway/kinematics/internal/tool_chain.hpp"
#include "clearway/kinematics/internal/turns.hpp"
#include "clearway/model/internal/joint_drive.hpp"
#include "clearway/planning/internal/given_state.hpp"
#include "clearway/trajectory/internal/splice.hpp"

namespace clearway::detail {
namespace {
/// The rest of the padding is for segments that meet only to within `kSamePosition`.
constexpr double kSag = 0.9 * ArmCourse::kPadding;

/// No point of a shape (S) is farther than this from the origin of L.
double radius_of(const Shape& shape, const Pose& X_LS) {
  struct {
    double operator()(const Box& box) const { return box.size.norm() / 2; }
    double operator()(const Sphere& sphere) const { return sphere.radius; }
    double operator()(const Cylinder& cylinder) const { return std::hypot(cylinder.radius, cylinder.length / 2); }
    double operator()(const Capsule& capsule) const { return capsule.radius + capsule.length / 2; }
    double operator()(const PointCloud& /*only an obstacle*/) const { return 0; }
    double operator()(const Mesh& mesh) const {
      double square = 0;
      for (const Eigen::Vector3d& vertex : mesh.vertices()) square = std::max(square, vertex.squaredNorm());
      return std::sqrt(square);
    }
  } about_its_origin;
  return X_LS.translation().norm() + std::visit(about_its_origin, shape);
}

/// By link, whether any step can move it.
std::vector<bool> moving_links(const Request& request) {
  const JointGroup& group = request.cell.group();
  std::set<std::string> joints(group.joint_names().begin(), group.joint_names().end());
  for (const TaskStep& step : request.steps) {
    if (!std::holds_alternative<SetStep>(step)) continue;
    for (const std::string& joint : request.cell.joints_of(step)) joints.insert(joint);
  }
  const Robot& robot = group.robot();
  std::vector<bool> moves{false};
  for (const Joint& joint : robot.joints())
    moves.push_back(moves[robot.link_index(joint.parent)] || joints.contains(driver_of(joint)));
  return moves;
}

/// What the planned joints do during a piece, if any move.
std::optional<Trajectory> planned_curve(const ProvedPiece& proved) {
  const Motion* motion = proved.piece.moves();
  if (motion == nullptr) return std::nullopt;
  // The proof has seen that it has the joints of its step, in some order.
  std::vector<std::string> names = proved.before.group().joint_names();
  std::erase_if(names, [motion](const std::string& name) {
    return std::ranges::count(motion->trajectory.joint_names(), name) == 0;
  });
  return in_group_order(proved.before.model(names).group(), motion->trajectory);
}

/// The same, together with the quintic of some joints that are set meanwhile.
Trajectory curve_with_set(const ProvedPiece& proved, const std::vector<std::string>& joints) {
  const Config from = proved.before.config(joints);
  const Config to = proved.after.config(joints);
  if (const std::optional<Trajectory> curve = planned_curve(proved)) return with_set(*curve, joints, from, to);
  return {joints, {at_rest(from), at_rest(to, proved.piece.event->duration)}};
}
}  // namespace

std::set<std::string> handled_bodies(const Request& request) {
  std::set<std::string> names;
  for (const TaskStep& step : request.steps) {
    if (!std::holds_alternative<MoveStep>(step)) names.insert(object_of(action_of(step)));
  }
  names.erase("");
  for (const AttachedBody& body : request.cell.world().attached()) names.erase(body.name);
  return names;
}

ArmCourse::ArmCourse(const Request& request, std::string prefix, double obstacle_skew)
    : prefix_(std::move(prefix)),
      obstacle_skew_(obstacle_skew),
      end_(request.begins),
      handled_(handled_bodies(request)),
      names_(handled_) {
  const CellState& cell = request.cell;
  const std::vector<Link>& links = cell.group().robot().links();
  const std::vector<bool> moves = moving_links(request);
  for (std::size_t i = 0; i < links.size(); ++i) {
    const std::string& name = *names_.insert(prefix_ + links[i].name).first;
    for (const Geometry& geometry : links[i].collisions) {
      const Shape& shape = geometry.shape.value();
      if (!moves[i]) {
        base_.push_back({name, shape, cell.link_pose(links[i].name) * geometry.X_LG});
        continue;
      }
      add_carrier(cell, links[i].name);
      Carrier& carrier = carriers_.at(links[i].name);
      carrier.radius = std::max(carrier.radius, radius_of(shape, geometry.X_LG));
      stays_.push_back({{name, shape}, {.course = carrier.course, .X_CB = geometry.X_LG}});
    }
  }
  for (const TaskStep& step : request.steps) {
    if (const auto* attach = std::get_if<AttachStep>(&step)) add_carrier(cell, attach->link);
  }
  std::set<std::string> bodies = handled_;
  for (const AttachedBody& body : cell.world().attached()) {
    add_carrier(cell, body.link);
    bodies.insert(body.name);
    names_.insert(name_of(body.name));
  }
  for (const std::string& name : bodies) begin_stay(cell, name, -Passage::kAlways);
}

void ArmCourse::add_carrier(const CellState& cell, const std::string& link) {
  if (carriers_.contains(link)) return;
  carriers_[link] = {0, std::make_shared<Course>(std::vector<Keyframe>{{end_, cell.link_pose(link)}})};
}

std::string ArmCourse::name_of(const std::string& body) const {
  return handled_.contains(body) ? body : prefix_ + body;
}

void ArmCourse::begin_stay(const CellState& cell, const std::string& name, double time) {
  for (Obstacle part : cell.world().obstacles()) {
    if (part.name != name) continue;
    part.name = name_of(name);
    stays_.push_back({std::move(part), {.from = time}});
  }
  for (const AttachedBody& part : cell.world().attached()) {
    if (part.name != name) continue;
    stays_.push_back(
        {{name_of(name), part.shape}, {.from = time, .course = carriers_.at(part.link).course, .X_CB = part.X_LB}});
  }
}

void ArmCourse::follow(const ProvedPiece& proved, const Deadline& deadline) {
  ++pieces_;
  const Event* event = proved.piece.event;
  if (const auto* set = event != nullptr && event->duration > 0 ? std::get_if<SetStep>(&event->action) : nullptr) {
    const std::vector<std::string> joints = proved.before.joints_of(*set);
    follow_curve(proved.before, curve_with_set(proved, joints), carriers_, deadline);
    add_ends_of_set(proved, joints, deadline);
  } else if (const std::optional<Trajectory> curve = planned_curve(proved)) {
    follow_curve(proved.before, *curve, carriers_, deadline);
  }
  end_ = proved.after.clock.value_or(0);
  const std::string object = event != nullptr ? object_of(event->action) : "";
  if (object.empty()) return;
  const std::string name = name_of(object);
  for (Stay& stay : stays_) {
    if (stay.body.name != name || stay.ended_by > 0) continue;
    stay.passage.until = end_;
    stay.ended_by = pieces_;
  }
  begin_stay(proved.after, object, end_);
}

/// A gripper keeps no exact time, so what it moves is also at both ends of its way throughout.
void ArmCourse::add_ends_of_set(const ProvedPiece& proved, const std::vector<std::string>& joints,
                                const Deadline& deadline) {
  const JointGroup gripper = proved.before.model(joints).group();
  const Passage during{proved.before.clock.value_or(0), proved.after.clock.value_or(0)};
  const std::size_t count = stays_.size();
  for (const CellState* end : {&proved.before, &proved.after}) {
    CellState cell = proved.before;
    cell.move_to(joints, end->config(joints));
    std::map<std::string, Carrier> held;
    for (const auto& [link, carrier] : carriers_) {
      if (ToolChain(gripper, link, Pose::Identity()).joints().empty()) continue;
      const auto course = std::make_shared<Course>(std::vector<Keyframe>{{during.from, cell.link_pose(link)}});
      held[link] = {carrier.radius, course};
      for (std::size_t k = 0; k < count; ++k) {
        const Stay& stay = stays_[k];
        if (stay.passage.course == carrier.course && stay.ended_by == 0)
          stays_.push_back({stay.body, {during.from, during.until, course, stay.passage.X_CB}, pieces_});
      }
    }
    if (const std::optional<Trajectory> curve = planned_curve(proved)) follow_curve(cell, *curve, held, deadline);
  }
}

/// Between two keyframes, a point at r from a link's origin is within (origin + axis r) h^2 / 8 of its chord, and the
/// even turn that stands for it within axis r h^2 / 8 of the same chord. See docs/proof.md.
void ArmCourse::follow_curve(const CellState& cell, const Trajectory& curve,
                             const std::map<std::string, Carrier>& carriers, const Deadline& deadline) {
  const JointGroup group = cell.model(curve.joint_names()).group();
  const double begins = cell.clock.value_or(0);
  Spline spline;
  spline.set_trajectory(curve);
  Config q(spline.joints());
  for (const auto& [link, carrier] : carriers) {
    const ToolChain chain(group, link, Pose::Identity());
    if (chain.joints().empty()) continue;
    double radius = carrier.radius;
    for (const AttachedBody& load : cell.world().attached()) {
      if (load.link == link) radius = std::max(radius, radius_of(load.shape, load.X_LB));
    }
    Course& course = *carrier.course;
    const auto add_keyframe = [&](double time) {
      spline.evaluate(time, q.data());
      course.extend(begins + time, chain.pose(q.data()));
    };
    add_keyframe(spline.begin());
    for (int piece = 0; piece < spline.pieces(); ++piece) {
      deadline.check();
      const double span = spline.time(piece + 1) - spline.time(piece);
      const auto [origin, axis] =
          chain.max_acceleration(q.data(), spline.speed(piece), spline.acceleration(piece), span);
      const double legs = std::ceil(span * std::sqrt(std::max((origin + 2 * axis * radius) / (8 * kSag), axis)));
      for (std::int64_t leg = 1; static_cast<double>(leg) < legs; ++leg) {
        if (leg % 1024 == 0) deadline.check();
        add_keyframe(spline.time(piece) + span * static_cast<double>(leg) / legs);
      }
      add_keyframe(spline.time(piece + 1));
    }
  }
}

void ArmCourse::go_back(const Mark& mark) {
  end_ = mark.time;
  pieces_ = mark.pieces;
  for (const auto& [link, carrier] : carriers_) carrier.course->cut_after(end_ + 5e-10);  // Clocks are rounded.
  stays_.erase(stays_.begin() + static_cast<std::ptrdiff_t>(mark.stays), stays_.end());
  for (Stay& stay : stays_) {
    if (stay.ended_by <= pieces_) continue;
    stay.passage.until = Passage::kAlways;
    stay.ended_by = 0;
  }
}

bool ArmCourse::has_left_bodies_since(const Mark& mark) const {
  return std::ranges::any_of(std::span(stays_).subspan(mark.stays),
                             [](const Stay& stay) { return !stay.passage.course; });
}

std::vector<Obstacle> ArmCourse::in_time(const View& view) const {
  std::vector<Obstacle> parts;
  for (const Stay& stay : stays_) {
    // A body with a motion of its own keeps the obstacles' clock, but comes and goes by this arm's.
    const bool has_own_clock = stay.body.changes();
    const double doubt = has_own_clock ? stay.body.skew : 0;
    Passage passage = stay.passage;
    passage.from = std::max(passage.from - doubt, view.from);
    passage.until = std::min(passage.until + doubt, view.until);
    if (passage.course) passage.padding = view.padding;
    if (passage.from > passage.until) continue;
    Obstacle& part = parts.emplace_back(stay.body);
    part.skew = has_own_clock ? std::max(part.skew - obstacle_skew_, 0.0) + view.obstacle_skew : view.skew;
    part.passage = std::make_shared<const Passage>(std::move(passage));
  }
  return by_name(std::move(parts));
}

std::vector<Obstacle> ArmCourse::parked() const {
  std::vector<Obstacle> parts;
  for (const auto& [body, passage, ended_by] : stays_) {
    if (!passage.course) {
      if (!body.changes()) parts.push_back(body);
      continue;
    }
    std::optional<Pose> first;
    for (const double time : {-Passage::kAlways, end_}) {
      if (time < passage.from || (time == end_ && ended_by > 0)) continue;
      const Pose X_WB = to_pose(passage.course->pose(time)) * passage.X_CB;
      if (!first || !first->isApprox(X_WB, 1e-9)) parts.push_back({body.name, body.shape, X_WB});
      first = X_WB;
    }
  }
  return by_name(std::move(parts));
}

std::vector<Obstacle> ArmCourse::base() const { return by_name({}); }

std::vector<Obstacle> ArmCourse::by_name(std::vector<Obstacle> parts) const {
  parts.insert(parts.end(), base_.begin(), base_.end());
  std::set<std::string> absent = names_;
  for (const Obstacle& part : parts) absent.erase(part.name);
  for (const std::string& name : absent) parts.push_back({name, no_shape()});
  std::ranges::stable_sort(parts, {}, &Obstacle::name);
  return parts;
}
}  // namespace clearway::detail
