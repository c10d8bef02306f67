// The short straight motion out of resting contacts, with which a free move begins or, backwards, ends.
#include <Eigen/Cholesky>
#include <algorithm>

#include "clearway/trajectory/internal/splice.hpp"
#include "planning/src/search/path_search.hpp"

namespace clearway::detail {
namespace {
constexpr int kTries = 300;
/// How far past the margin the first try goes, in metres. Later ones go from a tenth of that to ten times it.
constexpr double kFirstRoom = 0.02;
/// What turning a body counts for against shifting it, in square metres.
constexpr double kTurnWeight = 0.04;

Jacobian jacobian_of(const MoveProblem& problem, const Config& q, BodyId body) {
  const BodyIndex& bodies = bodies_of(*problem.world);
  Jacobian jacobian = Jacobian::Zero(6, q.size());
  if (!bodies.is_obstacle(body))
    ToolFrame(problem.group(), problem.cell.world(), bodies.name(body)).chain(problem.group()).pose(q.data(), jacobian);
  jacobian.bottomRows<3>() *= std::sqrt(kTurnWeight);
  return jacobian;
}
}  // namespace

Outcome<Config> find_escape(MotionValidator& validator, const Config& q, const RestingRules& rules) {
  const MoveProblem& problem = validator.problem;
  const Query query = validator.query();
  std::vector<Contact> near;
  for (const Resting& resting : resting_contacts(query, q, rules).permitted) near.push_back(resting.contact);
  if (near.empty()) return q;
  // Least squares for the change of configuration that shifts each body, and turns it as little as it can.
  Eigen::MatrixXd normal = 1e-5 * Eigen::MatrixXd::Identity(q.size(), q.size());
  std::vector<std::pair<Jacobian, Eigen::Vector3d>> ways;
  for (const Contact& contact : near) {
    const Jacobian jacobian =
        jacobian_of(problem, q, contact.pair.first) - jacobian_of(problem, q, contact.pair.second);
    normal += jacobian.transpose().lazyProduct(jacobian);
    ways.emplace_back(jacobian,
                      way_out(query, q.data(), contact.pair, std::max(contact.required, 0.0) + 2 * kRestingPlay));
  }
  const Eigen::LLT<Eigen::MatrixXd> solver(normal);
  const auto noise = [&validator] { return validator.random.uniform(-1, 1); };
  const RestingRules free_end;
  Spline curve;
  for (int i = 0; i < kTries; ++i) {
    validator.deadline.check();
    // Straight out first. Then, since the ways out may oppose each other, more and more at random.
    const double room = i == 0 ? kFirstRoom : kFirstRoom * std::pow(10, noise());
    const Eigen::Vector3d drift = std::min(i / 8.0, 2.0) * room * Eigen::Vector3d::NullaryExpr(noise);
    Eigen::VectorXd pull = Eigen::VectorXd::Zero(q.size());
    for (const auto& [jacobian, way] : ways)
      pull += jacobian.topRows<3>().transpose().lazyProduct((way + room * way.normalized() + drift).eval());
    Config clear =
        q + (i % 4 == 3 ? Config(4 * room * Config::NullaryExpr(q.size(), noise)) : Config(solver.solve(pull)));
    clear = clear.cwiseMax(problem.limits.lower).cwiseMin(problem.limits.upper);
    if (!contacts(query, clear.data(), kRestingPlay).empty() || !validator.keeps_constraints(q.data(), clear.data()))
      continue;
    curve.set_line(q.data(), clear.data(), static_cast<int>(q.size()));
    if (!prove_collision_free(query, curve, rules, &free_end).failure) return clear;
  }
  if (validator.is_free(q)) return q;
  Failure failure = contact_failure(query, q, near);
  failure.kind = FailureKind::kNoEscape;
  failure.configuration = values_of(problem.group(), q);
  return failure;
}
}  // namespace clearway::detail
