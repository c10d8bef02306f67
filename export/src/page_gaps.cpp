// The samples behind a page's plot of clearance, its least clearances and its red pairs.
#include <algorithm>
#include <cmath>
#include <set>

#include "clearway/collision/internal/queries.hpp"
#include "export/src/page_shapes.hpp"
#include "export/src/story_cell.hpp"

namespace clearway::detail {
namespace {
constexpr double kSamples = 300;
constexpr std::size_t kMaxContacts = 200;
constexpr double kFarthest = 1e5;   // Queries take no value beyond it.
constexpr double kSameTime = 1e-8;  // Results round their times to nanoseconds.
/// The other arms are tried on time, and early and late in steps of about this many seconds, up to so many each way.
constexpr double kLeadStep = 0.1;
constexpr double kMaxLeads = 4;
/// Of the steps in time and in lead, in the search round the sample at which the arms are nearest.
constexpr int kHalvings = 6;
/// Metres. A lead that brings a pair no nearer than this is not worth a word.
constexpr double kSameDistance = 1e-6;

struct Gap {
  double time;
  std::optional<RuledPair> obstacle{};
  std::optional<RuledPair> self{};
  std::optional<RuledPair> arms{};
  std::vector<RuledPair> contacts{};
  std::set<NamePair> resting{};  ///< The pairs that are left out.
};

bool is_checkable(const Config& q) { return (q.array().abs() <= kFarthest).all(); }

/// Of a link and a body that share a name, the first of a pair is the link and the second the body.
BodyPair pair_named(const BodyIndex& bodies, const std::string& first, const std::string& second) {
  return {bodies.find(first, "a pair").front(), bodies.find(second, "a pair").back()};
}

/// One shot's robot in a world, with some pairs left out.
class Gauge {
 public:
  Gauge(const Shot& shot, World world, CollisionWorkspace& workspace)
      : robot_(shot.model.group().robot()),
        world_(std::move(world)),
        prepared_(prepare_world(shot.model, world_, {})),
        table_(table_of(*prepared_)),
        workspace_(workspace) {}

  /// False if this world does not have that pair.
  bool leave_out(const NamePair& pair) {
    if (!has(pair.first) || !has(pair.second)) return false;
    table_.set(pair_named(bodies_of(*prepared_), pair.first, pair.second), {PairRule::kAllowed});
    return true;
  }

  [[nodiscard]] std::optional<RuledPair> nearest(PairKind kind, const Config& q, double time) const {
    const std::optional<Proximity> pair = clearance(query(time), kind, q.data());
    if (!pair) return std::nullopt;
    const auto [a, b] = pair_named(bodies_of(*prepared_), pair->first, pair->second);
    return RuledPair{*pair, table_.rule(a, b, kind, 0).gap()};
  }

  /// The pairs that break their rules. With no time, moving obstacles are left out.
  [[nodiscard]] std::vector<Contact> contacts_at(const Config& q, std::optional<double> time) const {
    return contacts(query(time), q.data());
  }
  [[nodiscard]] NamePair names_of(const Contact& contact) const {
    return {bodies_of(*prepared_).name(contact.pair.first), bodies_of(*prepared_).name(contact.pair.second)};
  }
  [[nodiscard]] RuledPair measured(const Contact& contact, const Config& q, double time) const {
    return {signed_distance(query(time), q.data(), contact.pair), std::max(contact.required, 0.0)};
  }

 private:
  [[nodiscard]] Query query(std::optional<double> time) const { return Query(*prepared_, table_, workspace_).at(time); }
  [[nodiscard]] bool has(const std::string& name) const {
    return robot_.find_link(name) || std::ranges::count(world_.obstacles(), name, &Obstacle::name) > 0 ||
           std::ranges::count(world_.attached(), name, &AttachedBody::name) > 0 ||
           (name == Zone::kName && world_.zone());
  }

  Robot robot_;
  World world_;
  std::shared_ptr<const PreparedWorld> prepared_;
  ContactTable table_;
  CollisionWorkspace& workspace_;
};

class GapSampler {
 public:
  GapSampler(const Story& story, const ArmStory& arm) : story_(story), arm_(arm), skew_(story.skew.value_or(0)) {}

  std::vector<Gap> sample() {
    for (std::size_t index = 0; index < arm_.shots.size(); ++index) {
      if (!is_repeat(index)) sample(index);
    }
    if (story_.status == Status::kSuccess) refine_arms();
    return std::move(gaps_);
  }

 private:
  [[nodiscard]] double end_of(std::size_t index) const {
    return index + 1 < arm_.shots.size() ? arm_.shots[index + 1].start : story_.end;
  }

  /// Whether the arm stands for no time before its first step, or after a last one that took time.
  [[nodiscard]] bool is_repeat(std::size_t index) const {
    const std::size_t last = arm_.shots.size() - 1;
    if (last == 0 || end_of(index) > arm_.shots[index].start) return false;
    return index == 0 || (index == last && !arm_.acts.empty() && arm_.acts.back().begin < story_.end);
  }

  /// A shot's share of the samples, and the instants that matter.
  [[nodiscard]] std::set<double> times_in(double start, double end) const {
    std::set<double> times{start, end};
    const double share = end > start ? (end - start) / (story_.end - story_.begin) : 0;
    const int count = static_cast<int>(std::ceil(kSamples * share));
    for (int i = 1; i < count; ++i) times.insert(start + (end - start) * i / count);
    times.insert(story_.instants.lower_bound(start), story_.instants.upper_bound(std::max(start, end)));
    if (arm_.fault && *arm_.fault >= start && *arm_.fault <= end) times.insert(*arm_.fault);
    return times;
  }

  /// The resting contacts of a shot, which `check` also leaves out of a motion's clearance.
  [[nodiscard]] std::set<NamePair> listed_as_resting(const Shot& shot) const {
    const double overlap = shot.kind == Shot::Kind::kMove && shot.end() > shot.start ? kSameTime : -kSameTime;
    std::set<NamePair> pairs;
    for (const RestingContact& contact : arm_.resting_contacts) {
      if (contact.to > shot.start + overlap && contact.from < shot.end() - overlap)
        pairs.emplace(contact.first, contact.second);
    }
    return pairs;
  }

  /// Leaves a shot's resting contacts out of its own world's gauge, and returns them.
  std::set<NamePair> leave_out_resting(const Shot& shot, Gauge& gauge) const {
    std::set<NamePair> pairs = listed_as_resting(shot);
    std::erase_if(pairs, [&gauge](const NamePair& pair) { return !gauge.leave_out(pair); });
    // A failure lists none, and nor does an arm that stands. But a shot that begins before the first fault has no other
    // contacts at its start.
    const Config& q = shot.motion.points().front().positions;
    const bool is_listed = story_.status == Status::kSuccess && shot.kind == Shot::Kind::kMove;
    if (is_listed || (arm_.fault && *arm_.fault <= shot.start) || !is_checkable(q)) return pairs;
    for (const Contact& contact : gauge.contacts_at(q, std::nullopt)) {
      const NamePair pair = gauge.names_of(contact);
      const auto is_it = [&pair](const Proximity& one) {
        return std::minmax(one.first, one.second) == std::minmax(pair.first, pair.second);
      };
      if (std::ranges::none_of(arm_.blamed, is_it) && gauge.leave_out(pair)) pairs.insert(pair);
    }
    return pairs;
  }

  /// Of the other arms as they are at a time.
  Gauge among_neighbours(const Shot& shot, double time) {
    Gauge gauge(shot, neighbours(story_, arm_, shot, time), workspace_);
    for (const NamePair& pair : listed_as_resting(shot)) gauge.leave_out(pair);
    return gauge;
  }

  /// Where the others were before time 0 is not known.
  [[nodiscard]] bool has_neighbours(double time) const { return story_.arms.size() > 1 && time >= 0; }

  std::optional<RuledPair> nearest_neighbour(const Shot& shot, double time, double lead) {
    const Config q = shot.motion.sample(time - shot.start).positions;
    std::optional<RuledPair> pair = among_neighbours(shot, time + lead).nearest(PairKind::kObstacle, q, 0);
    if (pair) pair->early_by = lead;
    return pair;
  }

  /// The nearest pair with the others on time, unless one of some leads brings a pair nearer.
  std::optional<RuledPair> nearest_neighbour(const Shot& shot, double time, const std::vector<double>& leads) {
    std::optional<RuledPair> least = nearest_neighbour(shot, time, 0);
    for (const double lead : leads) {
      std::optional<RuledPair> pair = nearest_neighbour(shot, time, lead);
      if (pair && (!least || pair->distance < least->distance - kSameDistance)) least = std::move(pair);
    }
    return least;
  }

  /// At the fault, the pairs that it names: a proof stops just short of them. After it, all that break their rules.
  std::vector<RuledPair> red_pairs(const Shot& shot, const Gauge& own, const Config& q, double time) {
    if (!arm_.fault || time < *arm_.fault) return {};
    if (time == *arm_.fault && !arm_.blames_more) return arm_.blamed;
    std::vector<RuledPair> pairs;
    const auto add = [&](const Gauge& gauge) {
      for (const Contact& contact : gauge.contacts_at(q, time)) {
        if (pairs.size() < kMaxContacts) pairs.push_back(gauge.measured(contact, q, time));
      }
    };
    add(own);
    if (has_neighbours(time)) add(among_neighbours(shot, time));
    std::ranges::stable_sort(pairs, {}, &Proximity::distance);
    return pairs.empty() && time == *arm_.fault ? arm_.blamed : pairs;
  }

  /// Keeps the gaps in order. Where shots meet they share one, with the nearer of each pair.
  void insert(Gap gap) {
    const auto place = std::ranges::lower_bound(gaps_, gap.time, {}, &Gap::time);
    if (place == gaps_.end() || place->time != gap.time) {
      gaps_.insert(place, std::move(gap));
      return;
    }
    for (const auto kind : {&Gap::obstacle, &Gap::self, &Gap::arms}) gap.*kind = nearer(gap.*kind, (*place).*kind);
    gap.resting.merge(place->resting);
    *place = std::move(gap);
  }

  void sample(std::size_t index) {
    const Shot& shot = arm_.shots[index];
    Gauge own(shot, shot.world, workspace_);
    const std::set<NamePair> resting = leave_out_resting(shot, own);
    std::vector<double> leads;
    const int count = static_cast<int>(std::min(std::ceil(skew_ / kLeadStep), kMaxLeads));
    for (int i = 1; i <= count; ++i) leads.insert(leads.end(), {skew_ * i / count, -skew_ * i / count});
    for (const double time : times_in(shot.start, end_of(index))) {
      const Config q = shot.motion.sample(time - shot.start).positions;
      if (!is_checkable(q)) continue;
      Gap gap{time, own.nearest(PairKind::kObstacle, q, time), own.nearest(PairKind::kSelf, q, time)};
      if (has_neighbours(time)) gap.arms = nearest_neighbour(shot, time, leads);
      gap.contacts = red_pairs(shot, own, q, time);
      gap.resting = resting;
      if (gap.arms && (!closest_ || gap.arms->distance < closest_->pair.distance)) closest_ = {index, time, *gap.arms};
      insert(std::move(gap));
    }
  }

  /// Adds the sample at which the other arms come nearest, from a pattern search over the time and their lead.
  void refine_arms() {
    if (!closest_) return;
    Closest best = *closest_;
    const Shot& shot = arm_.shots[best.shot];
    double step = (story_.end - story_.begin) / kSamples;
    double lead_step = std::max(std::min(skew_, kLeadStep), skew_ / kMaxLeads);
    for (int halving = 0; halving < kHalvings; ++halving) {
      step /= 2;
      lead_step /= 2;
      const Closest centre = best;
      for (const int ahead : {-1, 0, 1}) {
        for (const int earlier : {-1, 0, 1}) {
          const double time = std::clamp(centre.time + ahead * step, std::max(shot.start, 0.0), end_of(best.shot));
          const double lead = std::clamp(centre.pair.early_by + earlier * lead_step, -skew_, skew_);
          const std::optional<RuledPair> pair = nearest_neighbour(shot, time, lead);
          if (pair && pair->distance < best.pair.distance) best = {best.shot, time, *pair};
        }
      }
    }
    Gauge own(shot, shot.world, workspace_);
    const std::set<NamePair> resting = leave_out_resting(shot, own);
    const Config q = shot.motion.sample(best.time - shot.start).positions;
    insert({best.time,
            own.nearest(PairKind::kObstacle, q, best.time),
            own.nearest(PairKind::kSelf, q, best.time),
            nearest_neighbour(shot, best.time, std::vector{best.pair.early_by}),
            {},
            resting});
  }

  struct Closest {
    std::size_t shot;
    double time;
    RuledPair pair;
  };

  const Story& story_;
  const ArmStory& arm_;
  double skew_;
  CollisionWorkspace workspace_;
  std::vector<Gap> gaps_;
  std::optional<Closest> closest_;  ///< To another arm, so far.
};
}  // namespace

std::string json_gaps(const Story& story, const ArmStory& arm) {
  const auto write_names = [&arm](const std::string& first, const std::string& second) {
    JsonWriter json = JsonWriter::object().add("first", json_string(arm.full_name(first)));
    json.add("second", json_string(arm.full_name(second)));
    return json;
  };
  const auto write_pair = [&](const RuledPair& pair) {
    JsonWriter json = write_names(pair.first, pair.second);
    json.add("distance", json_number(pair.distance)).add("margin", json_number(pair.margin));
    if (pair.early_by != 0) json.add("earlyBy", json_number(pair.early_by));
    return json.text();
  };
  const auto write_resting = [&](const NamePair& pair) { return write_names(pair.first, pair.second).text(); };
  return json_list(GapSampler(story, arm).sample(), [&](const Gap& gap) {
    JsonWriter json = JsonWriter::object().add("time", json_number(gap.time));
    json.add("contacts", json_list(gap.contacts, write_pair)).add("resting", json_list(gap.resting, write_resting));
    if (gap.obstacle) json.add("obstacle", write_pair(*gap.obstacle));
    if (gap.self) json.add("self", write_pair(*gap.self));
    if (gap.arms) json.add("arms", write_pair(*gap.arms));
    return json.text();
  });
}
}  // namespace clearway::detail
