#pragma once
#include <gtest/gtest.h>

#include <functional>

#include "clearway/collision/checker.hpp"
#include "tests/collision/fixtures.hpp"
#include "tests/support/reference_scene.hpp"

namespace clearway::test {
/// The same numbers in every run, unless --gtest_random_seed=N asks for other cases.
[[nodiscard]] inline Random seeded(int seed) { return Random(seed + 1'000'000ULL * GTEST_FLAG_GET(random_seed)); }

/// A group that is prepared once for each instruction set that this machine runs.
class Subject {
 public:
  explicit Subject(const JointGroup& group);
  [[nodiscard]] const JointGroup& group() const { return models_.front().second.group(); }
  [[nodiscard]] std::size_t target_count() const { return models_.size(); }

  /// Runs `check` on each instruction set, until a test fails.
  void on_each_target(const World& world,
                      const std::function<void(const CollisionChecker&, CollisionWorkspace&)>& check) const;

 private:
  std::vector<std::pair<std::int64_t, CollisionModel>> models_;
};

/// How many cases came out each way. A test that saw only one outcome has compared too little.
struct Tally {
  int free = 0;
  int touching = 0;
};

/// Expects `is_free`, `contacts` and `clearance` to say what brute force says of each configuration.
void expect_agreement(const Subject& subject, const World& world, const std::vector<Config>& configs, Tally& tally);

/// Adds configurations on both sides of a contact, and from 1e-3 to 1e-6 of the way from it, for each of the first
/// `count` changes between free and touching in `configs`.
void add_grazing(const ReferenceScene& reference, int count, std::vector<Config>& configs);

/// The straight motion in joint space, or a trajectory.
class Motion {
 public:
  Motion(Config from, Config to) : from_(std::move(from)), to_(std::move(to)) {}
  explicit Motion(Trajectory trajectory) : trajectory_(std::move(trajectory)) {}

  [[nodiscard]] double duration() const { return trajectory_ ? trajectory_->duration() : 1; }
  [[nodiscard]] Config at(double time) const;
  [[nodiscard]] std::optional<TimedProximity> first_contact(const CollisionChecker& checker,
                                                            CollisionWorkspace& workspace) const;
  [[nodiscard]] std::string describe() const;

 private:
  Config from_;
  Config to_;
  std::optional<Trajectory> trajectory_;
};

/// Expects a motion that is said to be free to be so at `samples` instants. Expects a contact to be real, so that no
/// motion with clearance is refused, and to be the first: no sample before it touches, and it is no later than a time
/// at which the motion is `known_to_touch`.
void expect_agreement(const Subject& subject, const World& world, const Motion& motion, int samples, Tally& tally,
                      std::optional<double> known_to_touch = {});

/// With every digit.
[[nodiscard]] std::string describe(const Config& q);
}  // namespace clearway::test
