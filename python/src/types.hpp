#pragma once
#include "clearway/kinematics/dynamics.hpp"
#include "clearway/parsing/load_point_cloud.hpp"
#include "clearway/parsing/load_robot.hpp"
#include "clearway/scenes/scene_runner.hpp"
#include "python/src/convert.hpp"

// How each of the library's types appears in Python. The classes themselves are in python/clearway/.
// clang-format off
namespace clearway::python {
template <> inline constexpr auto kBinding<Mesh> = native("Mesh");
template <> inline constexpr auto kBinding<PointCloud> = native("PointCloud");
template <> inline constexpr auto kBinding<Robot> = native("Robot");
template <> inline constexpr auto kBinding<JointGroup> = native("JointGroup");
template <> inline constexpr auto kBinding<Dynamics> = native("Dynamics");
template <> inline constexpr auto kBinding<Trajectory> = native("Trajectory");
template <> inline constexpr auto kBinding<World> = native("World");
template <> inline constexpr auto kBinding<CollisionModel> = native("CollisionModel");
template <> inline constexpr auto kBinding<CollisionChecker> = native("CollisionChecker");
template <> inline constexpr auto kBinding<Planner> = native("Planner");
template <> inline constexpr auto kBinding<SceneRunner> = native("SceneRunner");

// Robots.
template <> inline constexpr auto kBinding<Inertial> = record("Inertial",
    field("mass", &Inertial::mass), field("pose", &Inertial::X_LI), field("inertia", &Inertial::inertia));
template <> inline constexpr auto kBinding<Link> = record("Link",
    field("name", &Link::name), field("inertial", &Link::inertial));
template <> inline constexpr auto kBinding<Mimic> = record("Mimic",
    field("joint", &Mimic::joint), field("multiplier", &Mimic::multiplier), field("offset", &Mimic::offset));
template <> inline constexpr auto kBinding<LimitSource> = record("LimitSource",
    field("origin", &LimitSource::origin), field("place", &LimitSource::place));
template <> inline constexpr auto kBinding<LimitSources> = record("LimitSources",
    field("lower", &LimitSources::lower), field("upper", &LimitSources::upper),
    field("velocity", &LimitSources::velocity), field("acceleration", &LimitSources::acceleration),
    field("deceleration", &LimitSources::deceleration), field("jerk", &LimitSources::jerk),
    field("effort", &LimitSources::effort));
template <> inline constexpr auto kBinding<Joint> = record("Joint",
    field("name", &Joint::name), field("type", &Joint::type), field("parent", &Joint::parent),
    field("child", &Joint::child), field("pose", &Joint::X_PJ), field("axis", &Joint::axis),
    field("lower", &Joint::lower), field("upper", &Joint::upper), field("mimic", &Joint::mimic),
    field("velocity", &Joint::velocity), field("acceleration", &Joint::acceleration),
    field("deceleration", &Joint::deceleration), field("jerk", &Joint::jerk), field("effort", &Joint::effort),
    field("limit_sources", &Joint::limit_sources));
template <> inline constexpr auto kBinding<JointLimits> = record("JointLimits",
    field("lower", &JointLimits::lower), field("upper", &JointLimits::upper),
    field("velocity", &JointLimits::velocity), field("acceleration", &JointLimits::acceleration),
    field("jerk", &JointLimits::jerk), field("torque", &JointLimits::torque));
template <> inline constexpr auto kBinding<LoadOptions> = keywords(
    field("srdf", &LoadOptions::srdf), field("joint_limits", &LoadOptions::joint_limits),
    field("packages", &LoadOptions::packages), field("package_path", &LoadOptions::package_path),
    field("args", &LoadOptions::args), field("bounds", &LoadOptions::bounds),
    field("waived_links", &LoadOptions::waived_links), field("pose", &LoadOptions::X_WR),
    field("read_meshes", &LoadOptions::read_meshes));
template <> inline constexpr auto kBinding<GroupOptions> = keywords(
    field("velocity", &GroupOptions::velocity), field("acceleration", &GroupOptions::acceleration),
    field("jerk", &GroupOptions::jerk), field("torque", &GroupOptions::torque), field("scale", &GroupOptions::scale),
    field("held", &GroupOptions::held));
template <> inline constexpr auto kBinding<Payload> = record("Payload",
    field("link", &Payload::link), field("mass", &Payload::mass), field("com", &Payload::p_LC),
    field("inertia", &Payload::inertia));
template <> inline constexpr auto kBinding<DynamicsOptions> = keywords(
    field("gravity", &DynamicsOptions::gravity), field("damping", &DynamicsOptions::damping),
    field("friction", &DynamicsOptions::friction), field("payloads", &DynamicsOptions::payloads));

// Worlds.
template <> inline constexpr auto kBinding<Box> = record("Box", field("size", &Box::size));
template <> inline constexpr auto kBinding<Sphere> = record("Sphere", field("radius", &Sphere::radius));
template <> inline constexpr auto kBinding<Cylinder> = record("Cylinder",
    field("radius", &Cylinder::radius), field("length", &Cylinder::length));
template <> inline constexpr auto kBinding<Capsule> = record("Capsule",
    field("radius", &Capsule::radius), field("length", &Capsule::length));
template <> inline constexpr auto kBinding<Keyframe> = record("Keyframe",
    field("time", &Keyframe::time), field("pose", &Keyframe::X_WB));
template <> inline constexpr auto kBinding<Obstacle> = record("Obstacle",
    field("name", &Obstacle::name), field("shape", &Obstacle::shape), field("pose", &Obstacle::X_WB),
    field("mass", &Obstacle::mass), field("motion", &Obstacle::motion), field("growth", &Obstacle::growth),
    field("grows_from", &Obstacle::grows_from), field("skew", &Obstacle::skew));
template <> inline constexpr auto kBinding<AttachedBody> = record("AttachedBody",
    field("name", &AttachedBody::name), field("shape", &AttachedBody::shape), field("link", &AttachedBody::link),
    field("pose", &AttachedBody::X_LB), field("touch_links", &AttachedBody::touch_links),
    field("mass", &AttachedBody::mass));
template <> inline constexpr auto kBinding<Margin> = record("Margin",
    field("first", &Margin::first), field("second", &Margin::second), field("distance", &Margin::distance));
template <> inline constexpr auto kBinding<DepthCamera> = record("DepthCamera",
    field("fx", &DepthCamera::fx), field("fy", &DepthCamera::fy), field("cx", &DepthCamera::cx),
    field("cy", &DepthCamera::cy), field("pose", &DepthCamera::X_WC), field("min_depth", &DepthCamera::min_depth),
    field("max_depth", &DepthCamera::max_depth));
template <> inline constexpr auto kBinding<UnseenSpace> = record("UnseenSpace",
    field("box", &UnseenSpace::box), field("pose", &UnseenSpace::X_WU), field("cell", &UnseenSpace::cell));
template <> inline constexpr auto kBinding<DepthCounts> = record("DepthCounts",
    field("invalid", &DepthCounts::invalid), field("removed", &DepthCounts::removed), field("kept", &DepthCounts::kept));
template <> inline constexpr auto kBinding<Zone> = record("Zone", field("box", &Zone::box), field("pose", &Zone::X_WZ));
template <> inline constexpr auto kBinding<Proximity> = record("Proximity",
    field("first", &Proximity::first), field("second", &Proximity::second), field("distance", &Proximity::distance));
template <> inline constexpr auto kBinding<TimedProximity> = record("TimedProximity",
    field("first", &Proximity::first), field("second", &Proximity::second), field("distance", &Proximity::distance),
    field("time", &TimedProximity::time));

// Requests.
template <> inline constexpr auto kBinding<JointGoal> = record("JointGoal", field("q", &JointGoal::q));
template <> inline constexpr auto kBinding<NamedGoal> = record("NamedGoal", field("state", &NamedGoal::state));
template <> inline constexpr auto kBinding<PoseGoal> = record("PoseGoal",
    field("link", &PoseGoal::link), field("pose", &PoseGoal::X_WL),
    field("position_tolerance", &PoseGoal::position_tolerance),
    field("orientation_tolerance", &PoseGoal::orientation_tolerance), field("free_axis", &PoseGoal::free_axis),
    field("bounds", &PoseGoal::bounds), field("frame", &PoseGoal::frame), field("relative", &PoseGoal::relative));
template <> inline constexpr auto kBinding<LinearGoal> = record("LinearGoal",
    field("pose", &LinearGoal::pose), field("speed", &LinearGoal::speed));
template <> inline constexpr auto kBinding<PathPose> = record("PathPose",
    field("pose", &PathPose::X_FT), field("via", &PathPose::via));
template <> inline constexpr auto kBinding<PathGoal> = record("PathGoal",
    field("link", &PathGoal::link), field("poses", &PathGoal::poses), field("frame", &PathGoal::frame),
    field("speed", &PathGoal::speed), field("min_speed", &PathGoal::min_speed), field("blend", &PathGoal::blend),
    field("free_axis", &PathGoal::free_axis), field("position_tolerance", &PathGoal::position_tolerance),
    field("orientation_tolerance", &PathGoal::orientation_tolerance));
template <> inline constexpr auto kBinding<AllPoses> = record("AllPoses", field("poses", &AllPoses::poses));
template <> inline constexpr auto kBinding<TiltConstraint> = record("TiltConstraint",
    field("link", &TiltConstraint::link), field("axis", &TiltConstraint::axis), field("along", &TiltConstraint::along),
    field("max_angle", &TiltConstraint::max_angle));
template <> inline constexpr auto kBinding<SpeedLimit> = record("SpeedLimit",
    field("link", &SpeedLimit::link), field("speed", &SpeedLimit::speed));
template <> inline constexpr auto kBinding<MoveStep> = record("MoveStep",
    field("goals", &MoveStep::goals), ConstraintsField{}, field("group", &MoveStep::group),
    field("stop", &MoveStep::stop));
template <> inline constexpr auto kBinding<AttachStep> = record("AttachStep",
    field("object", &AttachStep::object), field("link", &AttachStep::link),
    field("touch_links", &AttachStep::touch_links));
template <> inline constexpr auto kBinding<DetachStep> = record("DetachStep", field("object", &DetachStep::object));
template <> inline constexpr auto kBinding<SetStep> = record("SetStep",
    field("values", &SetStep::values), field("duration", &SetStep::duration));
template <> inline constexpr auto kBinding<WaitStep> = record("WaitStep", field("duration", &WaitStep::duration));
template <> inline constexpr auto kBinding<AddStep> = record("AddStep", field("body", &AddStep::body));
template <> inline constexpr auto kBinding<RelocateStep> = record("RelocateStep",
    field("object", &RelocateStep::object), field("pose", &RelocateStep::X_WB));
template <> inline constexpr auto kBinding<RemoveStep> = record("RemoveStep", field("object", &RemoveStep::object));
template <> inline constexpr auto kBinding<Offset> = record("Offset",
    field("xyz", &Offset::xyz), field("axes", &Offset::axes));
template <> inline constexpr auto kBinding<PickStep> = record("PickStep",
    field("object", &PickStep::object), field("link", &PickStep::link), field("grasps", &PickStep::grasps),
    field("touch_links", &PickStep::touch_links), field("open", &PickStep::open), field("close", &PickStep::close),
    field("approach", &PickStep::approach), field("retreat", &PickStep::retreat), field("speed", &PickStep::speed),
    field("duration", &PickStep::duration), field("free_axis", &PickStep::free_axis), ConstraintsField{},
    field("group", &PickStep::group));
template <> inline constexpr auto kBinding<PlaceStep> = record("PlaceStep",
    field("object", &PlaceStep::object), field("poses", &PlaceStep::poses), field("frame", &PlaceStep::frame),
    field("open", &PlaceStep::open), field("approach", &PlaceStep::approach), field("retreat", &PlaceStep::retreat),
    field("speed", &PlaceStep::speed), field("duration", &PlaceStep::duration),
    field("free_axis", &PlaceStep::free_axis), ConstraintsField{}, field("group", &PlaceStep::group));
template <> inline constexpr auto kBinding<PlanOptions> = keywords(
    field("planner", &PlanOptions::planner), field("seed", &PlanOptions::seed), field("timeout", &PlanOptions::timeout),
    field("refine", &PlanOptions::refine), field("path_only", &PlanOptions::path_only),
    ConstraintsField{}, field("start_velocity", &PlanOptions::start_velocity),
    field("start_acceleration", &PlanOptions::start_acceleration), field("clearance", &PlanOptions::clearance),
    field("posture", &PlanOptions::posture));
template <> inline constexpr auto kBinding<CheckOptions> = keywords(
    ConstraintsField{}, field("start_velocity", &CheckOptions::start_velocity),
    field("start_acceleration", &CheckOptions::start_acceleration), field("from_time", &CheckOptions::from_time),
    field("mass_error", &CheckOptions::mass_error), field("seed", &CheckOptions::seed),
    field("timeout", &CheckOptions::timeout));
template <> inline constexpr auto kBinding<RetimeOptions> = keywords(
    field("tolerance", &RetimeOptions::tolerance), ConstraintsField{}, field("timeout", &RetimeOptions::timeout));

// Results. Python has one class of each kind, which is the scene's.
template <> inline constexpr auto kBinding<FollowTimes> = record("FollowTimes",
    field("begin", &FollowTimes::begin), field("end", &FollowTimes::end));
template <> inline constexpr auto kBinding<Arrival> = record("Arrival",
    field("step", &Arrival::step), field("goal_index", &Arrival::goal_index), field("time", &Arrival::time),
    field("follow_times", &Arrival::follow_times));
template <> inline constexpr auto kBinding<Motion> = record("Motion",
    field("trajectory", &Motion::trajectory), field("arrivals", &Motion::arrivals));
template <> inline constexpr auto kBinding<Event> = record("Event",
    field("step", &Event::step), field("action", &Event::action), field("pose", &Event::pose),
    field("reached", &Event::reached), field("duration", &Event::duration), field("from_values", &Event::from),
    field("time", &Event::time));
template <> inline constexpr auto kBinding<Failure> = record("Failure",
    field("kind", &Failure::kind), field("place", &Failure::place), field("step", &Failure::step),
    field("time", &Failure::time), field("names", &Failure::names), field("amounts", &Failure::amounts),
    field("configuration", &Failure::configuration), field("causes", &Failure::causes));
template <> inline constexpr auto kBinding<RestingContact> = record("RestingContact",
    field("first", &RestingContact::first), field("second", &RestingContact::second),
    field("distance", &RestingContact::distance), field("from_time", &RestingContact::from),
    field("to_time", &RestingContact::to));
template <> inline constexpr auto kBinding<PlanStats> = record("PlanStats",
    field("load_us", &PlanStats::load_us), field("prepare_us", &PlanStats::prepare_us),
    field("path_us", &PlanStats::path_us), field("total_us", &PlanStats::total_us),
    field("path_length", &PlanStats::path_length), field("duration", &PlanStats::duration));
template <> inline constexpr auto kBinding<ScenePlanResult> = record("PlanResult",
    field("status", &PlanResult::status), field("message", &PlanResult::message), field("name", &ScenePlanResult::name),
    field("warnings", &ScenePlanResult::warnings), field("joint_names", &PlanResult::joint_names),
    field("path", &PlanResult::path), field("trajectory", &PlanResult::trajectory),
    field("goal_index", &PlanResult::goal_index), field("segments", &PlanResult::segments),
    field("failed_step", &PlanResult::failed_step), field("stats", &PlanResult::stats),
    field("failure", &PlanResult::failure), field("resting_contacts", &PlanResult::resting_contacts),
    field("follow_times", &PlanResult::follow_times), field("_has_goal_list", &ScenePlanResult::has_goal_list));
template <> inline constexpr auto kBinding<SceneIkResult> = record("IkResult",
    field("status", &IkResult::status), field("message", &IkResult::message), field("name", &SceneIkResult::name),
    field("warnings", &SceneIkResult::warnings), field("joint_names", &SceneIkResult::joint_names),
    field("solutions", &IkResult::solutions), field("failure", &IkResult::failure));
template <> inline constexpr auto kBinding<TorquePeak> = record("TorquePeak",
    field("joint", &TorquePeak::joint), field("torque", &TorquePeak::torque), field("time", &TorquePeak::time),
    field("limit", &TorquePeak::limit));
template <> inline constexpr auto kBinding<SceneCheckResult> = record("CheckResult",
    field("status", &CheckResult::status), field("message", &CheckResult::message),
    field("name", &SceneCheckResult::name), field("warnings", &SceneCheckResult::warnings),
    field("time", &CheckResult::time), field("clearance", &CheckResult::clearance),
    field("torques", &CheckResult::torques), field("failure", &CheckResult::failure),
    field("obstacle_clearance", &CheckResult::obstacle_clearance),
    field("self_clearance", &CheckResult::self_clearance), field("resting_contacts", &CheckResult::resting_contacts));
template <> inline constexpr auto kBinding<SceneSetup> = record("SceneSetup",
    field("planner", &SceneSetup::planner), field("world", &SceneSetup::world), field("start", &SceneSetup::start),
    field("warnings", &SceneSetup::warnings));
}  // namespace clearway::python
// clang-format on
