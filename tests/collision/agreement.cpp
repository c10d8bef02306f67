#include "tests/collision/agreement.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <set>

#include "clearway/core/internal/text.hpp"

namespace clearway::test {
namespace {
// The checker draws its line at 1e-8 m and the reference is good to 1e-8 m, so between these either verdict is right.
constexpr double kSurelyTouching = 1e-9;
constexpr double kSurelyFree = 1e-7;
constexpr double kDistanceError = 1e-6 + 2e-8;

class ForcedTarget {
 public:
  explicit ForcedTarget(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }
  ForcedTarget(const ForcedTarget&) = delete;
  ForcedTarget& operator=(const ForcedTarget&) = delete;
  ~ForcedTarget() { hwy::SetSupportedTargetsForTest(0); }
};

struct Expected {
  std::map<NamePair, double> near;  ///< Every pair that touches or nearly does, and the nearest pair.
  double clearance = 0;
  std::set<NamePair> touching{};
  std::set<NamePair> not_surely_free{};
};

Expected expected_at(const ReferenceScene& reference, double margin, const Config& q) {
  const double clearance = reference.clearance(q);
  Expected expected{reference.distances(q, std::max(margin, clearance) + 1e-5), clearance};
  for (const auto& [pair, distance] : expected.near) {
    const double spare = distance - reference.margin(pair);
    if (spare <= kSurelyTouching) expected.touching.insert(pair);
    if (spare < kSurelyFree) expected.not_surely_free.insert(pair);
  }
  return expected;
}

void expect_contacts(const Expected& expected, const std::vector<Proximity>& contacts) {
  std::set<NamePair> found;
  for (const Proximity& contact : contacts) {
    const NamePair pair = sorted_pair(contact.first, contact.second);
    EXPECT_TRUE(found.insert(pair).second) << pair.first << " and " << pair.second << " are listed twice";
    ASSERT_TRUE(expected.not_surely_free.contains(pair)) << pair.first << " and " << pair.second << " do not touch";
    EXPECT_NEAR(std::max(contact.distance, 0.0), expected.near.at(pair), kDistanceError) << pair.first;
  }
  for (const NamePair& pair : expected.touching) {
    EXPECT_TRUE(found.contains(pair)) << "missed " << pair.first << " and " << pair.second;
  }
  EXPECT_TRUE(std::ranges::is_sorted(contacts, {}, &Proximity::distance)) << "the deepest contact is not first";
}

void expect_clearance(const Expected& expected, const std::optional<Proximity>& nearest) {
  ASSERT_EQ(nearest.has_value(), std::isfinite(expected.clearance));
  if (!nearest) return;
  EXPECT_NEAR(std::max(nearest->distance, 0.0), expected.clearance, kDistanceError);
  EXPECT_TRUE(expected.near.contains(sorted_pair(nearest->first, nearest->second)))
      << nearest->first << " and " << nearest->second << " are not the nearest pair";
}

void expect_real_contact(const ReferenceScene& reference, const Motion& motion, const TimedProximity& contact) {
  ASSERT_GE(contact.time, 0);
  ASSERT_LE(contact.time, motion.duration());
  const NamePair pair = sorted_pair(contact.first, contact.second);
  const auto near = reference.distances(motion.at(contact.time), reference.margin(pair) + 1e-3);
  ASSERT_TRUE(near.contains(pair)) << "they are over 1 mm from touching, or are not a pair to check";
  EXPECT_LE(near.at(pair), reference.margin(pair) + kDistanceError);
}

/// A pair may touch at `earlier` only if it has all but stood still between then and the time that was `said`.
void expect_no_earlier_contact(const ReferenceScene& reference, const Motion& motion, double said, double earlier) {
  if (earlier < 0 || earlier >= said) return;
  for (const NamePair& pair : reference.touching(motion.at(earlier))) {
    EXPECT_LT(reference.relative_travel(pair, motion.at(earlier), motion.at(said)), 3e-6)
        << pair.first << " and " << pair.second << " already touch at time " << detail::number(earlier, 17);
  }
}
}  // namespace

std::string describe(const Config& q) {
  std::string text;
  for (const double value : q) text += (text.empty() ? "" : ", ") + detail::number(value, 17);
  return "{" + text + "}";
}

Subject::Subject(const JointGroup& group) {
  for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
    const ForcedTarget forced(target);
    models_.emplace_back(target, CollisionModel(group));
  }
}

void Subject::on_each_target(const World& world,
                             const std::function<void(const CollisionChecker&, CollisionWorkspace&)>& check) const {
  static CollisionWorkspace workspace;  // One for all checkers, as nothing in it may change an answer.
  for (const auto& [target, model] : models_) {
    if (testing::Test::HasFailure()) return;
    SCOPED_TRACE(hwy::TargetName(target));
    const ForcedTarget forced(target);
    check(CollisionChecker(model, world), workspace);
  }
}

void expect_agreement(const Subject& subject, const World& world, const std::vector<Config>& configs, Tally& tally) {
  const ReferenceScene reference(subject.group(), world);
  std::vector<Expected> answers;
  for (const Config& q : configs) {
    answers.push_back(expected_at(reference, world.margin(), q));
    tally.touching += answers.back().touching.empty() ? 0 : 1;
    tally.free += answers.back().not_surely_free.empty() ? 1 : 0;
  }
  std::size_t turn = 0;
  subject.on_each_target(world, [&](const CollisionChecker& checker, CollisionWorkspace& workspace) {
    ++turn;
    for (std::size_t i = 0; i < configs.size(); ++i) {
      const bool is_free = checker.is_free(configs[i], workspace);
      EXPECT_TRUE(is_free ? answers[i].touching.empty() : !answers[i].not_surely_free.empty())
          << "is_free: " << is_free;
      if ((i + turn) % subject.target_count() == 0) {  // The targets take turns at the slow queries.
        const std::vector<Proximity> contacts = checker.contacts(configs[i], workspace);
        EXPECT_EQ(is_free, contacts.empty());
        expect_contacts(answers[i], contacts);
        expect_clearance(answers[i], checker.clearance(configs[i], workspace));
      }
      ASSERT_FALSE(testing::Test::HasFailure()) << "q = " << describe(configs[i]) << ", margin " << world.margin()
                                                << ", true clearance " << answers[i].clearance;
    }
  });
}

void add_grazing(const ReferenceScene& reference, int count, std::vector<Config>& configs) {
  const std::size_t given = configs.size();
  for (std::size_t i = 1; i < given && count > 0; ++i) {
    Config a = configs[i - 1];
    Config b = configs[i];
    const bool a_collides = reference.collides(a);
    if (reference.collides(b) == a_collides) continue;
    const Config span = b - a;
    for (int step = 0; step < 24; ++step) {
      const Config middle = (a + b) / 2;
      (reference.collides(middle) == a_collides ? a : b) = middle;
    }
    for (const double offset : {-1e-3, -2e-5, -1e-6, 1e-6, 2e-5, 1e-3}) configs.emplace_back(a + offset * span);
    --count;
  }
}

Config Motion::at(double time) const {
  return trajectory_ ? trajectory_->sample(time).positions : Config(from_ + time * (to_ - from_));
}

std::optional<TimedProximity> Motion::first_contact(const CollisionChecker& checker,
                                                    CollisionWorkspace& workspace) const {
  return trajectory_ ? checker.first_contact(*trajectory_, workspace) : checker.first_contact(from_, to_, workspace);
}

std::string Motion::describe() const {
  if (!trajectory_) return "from " + test::describe(from_) + " to " + test::describe(to_);
  std::string text = "trajectory";
  for (const TrajectoryPoint& point : trajectory_->points()) {
    text += "\n{" + detail::number(point.time, 17) + ", " + test::describe(point.positions) + ", " +
            test::describe(point.velocities) + ", " + test::describe(point.accelerations) + "}";
  }
  return text;
}

void expect_agreement(const Subject& subject, const World& world, const Motion& motion, int samples, Tally& tally,
                      std::optional<double> known_to_touch) {
  SCOPED_TRACE(motion.describe() + ", margin " + detail::number(world.margin(), 17));
  const ReferenceScene reference(subject.group(), world);
  double touches_by = known_to_touch.value_or(HUGE_VAL);
  for (int i = 0; i <= samples; ++i) {
    const double time = motion.duration() * i / samples;
    if (time < touches_by && reference.collides(motion.at(time))) touches_by = time;
  }
  ++(std::isinf(touches_by) ? tally.free : tally.touching);

  subject.on_each_target(world, [&](const CollisionChecker& checker, CollisionWorkspace& workspace) {
    const std::optional<TimedProximity> contact = motion.first_contact(checker, workspace);
    if (!contact) {
      ASSERT_TRUE(std::isinf(touches_by)) << "said to be free, but touches at time " << touches_by;
      return;
    }
    SCOPED_TRACE(contact->first + " and " + contact->second + " at time " + detail::number(contact->time, 17));
    expect_real_contact(reference, motion, *contact);
    for (const double share : {1e-2, 1e-3, 1e-4, 1e-5}) {
      expect_no_earlier_contact(reference, motion, contact->time, contact->time - share * motion.duration());
    }
    expect_no_earlier_contact(reference, motion, contact->time, touches_by);
  });
}
}  // namespace clearway::test
