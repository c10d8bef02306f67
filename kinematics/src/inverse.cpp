#include "clearway/kinematics/inverse.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "clearway/core/internal/random.hpp"
#include "clearway/core/internal/validate.hpp"
#include "clearway/kinematics/internal/ik_stream.hpp"
#include "clearway/kinematics/internal/tool_chain.hpp"
#include "kinematics/src/ik_descent.hpp"
#include "kinematics/src/ik_polish.hpp"

namespace clearway::detail {
namespace {
constexpr int kMaxRounds = 500;
// A guess that stalls with less excess than this may only have met a singularity that single precision cannot resolve.
constexpr float kPromising = 1e-3F;
// Guesses stay this near `q_near` in a joint whose limits are huge or absent, in metres or radians.
constexpr double kWidestDraw = 100;
constexpr double kSameSolution = 1e-6;

/// Rounds of eight guesses: drawn, moved to the goal in SIMD lanes, and polished.
class IkSearch {
 public:
  IkSearch(const JointGroup& group, const PoseGoal& goal, ConfigView q_near, std::uint64_t seed,
           const Pose& X_LT = Pose::Identity(), const std::vector<int>& locked = {})
      : problem_(group, goal, to_rigid(X_LT)), polisher_(problem_), random_(seed) {
    require_config(q_near, group.size(), "the configuration that IK starts from");
    near_ = q_near.cwiseMax(problem_.lower).cwiseMin(problem_.upper);
    closest_ = near_;
    for (IkVariable& variable : problem_.variables) {
      if (std::ranges::count(locked, variable.index) > 0) variable.lower = variable.upper = near_[variable.index];
    }
    guesses_.variables.resize(problem_.variables.size());
  }
  IkSearch(const IkSearch&) = delete;
  IkSearch& operator=(const IkSearch&) = delete;

  void draw_anywhere() {
    for (std::size_t i = 0; i < problem_.variables.size(); ++i) {
      const IkVariable& variable = problem_.variables[i];
      const double near = near_[variable.index];
      const double low = std::max(variable.lower, near - kWidestDraw);
      const double high = std::min(variable.upper, near + kWidestDraw);
      for (int guess = 0; guess < IkGuesses::kCount; ++guess) set_guess(i, guess, random_.uniform(low, high));
      if (!started_) set_guess(i, 0, near);
    }
    started_ = true;
  }

  /// Appends the distinct solutions that the guesses lead to, or only the first unless `until` is `kAllSettle`.
  void solve(DescendUntil until, std::vector<Config>& solutions) {
    descend(problem_, until, guesses_);
    const auto known = std::ssize(solutions);
    const bool wants_all = until == DescendUntil::kAllSettle;
    // The exact pose may collide where others inside a loose tolerance do not, so every other round offers those.
    const bool exact = !wants_all || rounds_ % 2 == 0 || !problem_.is_loose();
    ++rounds_;
    int best = 0;
    for (int guess = 0; guess < IkGuesses::kCount; ++guess) {
      const float excess = guesses_.excess[guess];
      if (excess < guesses_.excess[best]) best = guess;
      // Guess 0 may be `q_near`, whose solution is worth most.
      if (!(excess < (guess == 0 ? kPromising : IkGuesses::kConverged)) || !finish(guess, exact)) continue;
      const auto same = [this](const Config& other) { return ((other - q_).array().abs() < kSameSolution).all(); };
      if (std::none_of(solutions.begin() + known, solutions.end(), same)) solutions.push_back(q_);
      if (!wants_all) return;
    }
    if (std::ssize(solutions) > known) return;
    const float least = guesses_.excess[best];
    if (best > 0 && least >= IkGuesses::kConverged && least < kPromising && finish(best, exact)) {
      solutions.push_back(q_);
    } else if (least < least_excess_) {
      least_excess_ = least;
      read_guess(best, closest_);
    }
  }

  [[nodiscard]] IkPolisher::Errors nearest_miss() const {
    IkPolisher polisher(problem_);
    Config q = closest_;
    return polisher.reaches(q) ? polisher.errors_at(q) : polisher.approach(q);
  }

  [[nodiscard]] IkPolisher& polisher() { return polisher_; }
  [[nodiscard]] const IkProblem& problem() const { return problem_; }

 private:
  void set_guess(std::size_t variable, int guess, double value) {
    if (problem_.variables[variable].turns_freely()) value -= kTurn * std::rint(value * (1 / kTurn));
    guesses_.variables[variable].value[guess] = static_cast<float>(std::clamp(value, -1e30, 1e30));
  }

  void read_guess(int guess, Config& q) const {
    q = near_;
    for (std::size_t i = 0; i < problem_.variables.size(); ++i) {
      const IkVariable& variable = problem_.variables[i];
      const double value = variable.confine(guesses_.variables[i].value[guess]);
      q[variable.index] = variable.nearest_equivalent(value, near_[variable.index]);
    }
  }

  /// Turns a guess into a solution in `q_`, if it leads to one.
  bool finish(int guess, bool exact) {
    read_guess(guess, q_);
    if (!(exact ? polisher_.polish(q_) : polisher_.enter_tolerance(q_))) return false;
    bool rewound = false;
    for (const IkVariable& variable : problem_.variables) {
      const double value = variable.nearest_equivalent(q_[variable.index], near_[variable.index]);
      rewound = rewound || value != q_[variable.index];
      q_[variable.index] = value;
    }
    if (rewound && !polisher_.reaches(q_)) return false;
    if (least_excess_ >= 0) closest_ = q_;
    least_excess_ = -1;
    return true;
  }

  IkProblem problem_;
  IkPolisher polisher_;
  IkGuesses guesses_;
  Random random_;
  Config near_;
  Config q_;
  Config closest_;
  float least_excess_ = std::numeric_limits<float>::infinity();  // Of `closest_`; negative if it is a solution.
  unsigned rounds_ = 0;
  bool started_ = false;
};
}  // namespace

struct IkStream::State : IkSearch {
  using IkSearch::IkSearch;
};

IkStream::IkStream(const JointGroup& group, const PoseGoal& goal, ConfigView q_near, std::uint64_t seed,
                   const Pose& X_LT, const std::vector<int>& locked)
    : state_(std::make_unique<State>(group, goal, q_near, seed, X_LT, locked)) {}
IkStream::IkStream(IkStream&&) noexcept = default;
IkStream& IkStream::operator=(IkStream&&) noexcept = default;
IkStream::~IkStream() = default;

void IkStream::next(std::vector<Config>& solutions) {
  state_->draw_anywhere();
  state_->solve(DescendUntil::kAllSettle, solutions);
}

double IkStream::slide(Config& q, const Config& target, const Config& ease, double longest) {
  return state_->polisher().slide(q, target, ease, longest);
}

std::vector<int> IkStream::joints() const {
  std::vector<int> places;
  for (const IkVariable& variable : state_->problem().variables) places.push_back(variable.index);
  return places;
}

IkStream::Miss IkStream::nearest_miss() const {
  const IkPolisher::Errors errors = state_->nearest_miss();
  return {errors.position, errors.orientation};
}
}  // namespace clearway::detail

namespace clearway {
std::optional<Config> inverse_kinematics(const JointGroup& group, const PoseGoal& goal, ConfigView q_near,
                                         std::uint64_t seed) {
  using detail::DescendUntil;
  if (goal.relative != Relative::kNo) {
    detail::require_valid(goal);
    detail::require_config(q_near, group.size(), "the configuration that IK starts from");
    const detail::ToolChain chain(group, goal.link, Pose::Identity(), goal.frame);
    return inverse_kinematics(group, detail::absolute(goal, chain.pose(q_near.data())), q_near, seed);
  }
  detail::IkSearch search(group, goal, q_near, seed);
  std::vector<Config> found;
  for (int round = 0; round < detail::kMaxRounds; ++round) {
    search.draw_anywhere();
    search.solve(round == 0 ? DescendUntil::kFirstSettles : DescendUntil::kOneConverges, found);
    if (!found.empty()) return std::move(found.front());
  }
  return std::nullopt;
}
}  // namespace clearway
