// The samples behind a page's plot of clearance, and its red pairs.
#include <algorithm>
#include <cmath>
#include <set>

#include "clearway/collision/internal/queries.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "export/src/story.hpp"

namespace clearway::detail {
namespace {
constexpr double kSamples = 300;
constexpr std::size_t kMaxContacts = 200;
constexpr double kFarthest = 1e5;   // Queries take no value beyond it.
constexpr double kSameTime = 1e-8;  // Results round their times to nanoseconds.

bool is_checkable(const Config& q) { return (q.array().abs() <= kFarthest).all(); }

/// A shot's share of the samples of the whole `duration`, and the instants that matter.
std::set<double> sample_times(const Story& story, double start, double end, double duration) {
  std::set<double> times{start, end};
  const int count = end > start ? static_cast<int>(std::ceil(kSamples * ((end - start) / duration))) : 0;
  for (int i = 1; i < count; ++i) times.insert(start + (end - start) * i / count);
  const auto time_of = [start](const std::optional<TimedProximity>& least) { return least ? least->time : start; };
  for (const double time :
       {story.fault.value_or(start), time_of(story.obstacle_clearance), time_of(story.self_clearance)}) {
    if (time >= start && time <= end) times.insert(time);
  }
  return times;
}

/// Of a link and a body that share a name, the first of a pair is the link and the second the body.
BodyPair pair_named(const BodyIndex& bodies, const std::string& first, const std::string& second) {
  return {bodies.find(first, "a pair").front(), bodies.find(second, "a pair").back()};
}

/// The shot's table without its resting contacts, which `check` also leaves out of a motion's clearance.
ContactTable without_resting(const Story& story, const Shot& shot, const Query& query) {
  ContactTable table = query.table;
  const BodyIndex& bodies = bodies_of(query.world);
  const bool is_move = shot.kind == Shot::Kind::kMove;
  const double overlap = is_move && shot.end() > shot.start ? kSameTime : -kSameTime;
  const auto is_there = [&shot](const std::string& name) {
    return shot.has(name) || (name == Zone::kName && shot.world.zone());
  };
  for (const RestingContact& contact : story.resting_contacts) {
    if (contact.to > shot.start + overlap && contact.from < shot.end() - overlap && is_there(contact.first) &&
        is_there(contact.second))
      table.set(pair_named(bodies, contact.first, contact.second), {PairRule::kAllowed});
  }
  // A failure lists none, and nor does an arm that stands. But a shot that begins before the first fault has no other
  // contacts at its start.
  const Config& q = shot.motion.points().front().positions;
  if ((story.fault ? *story.fault <= shot.start : is_move) || !is_checkable(q)) return table;
  for (const Contact& contact : contacts(query.at(std::nullopt), q.data())) {
    const auto is_it = [&](const Proximity& one) {
      return is_there(one.first) && is_there(one.second) && pair_named(bodies, one.first, one.second) == contact.pair;
    };
    if (std::ranges::none_of(story.blamed, is_it)) table.set(contact.pair, {PairRule::kAllowed});
  }
  return table;
}

/// At the fault, the pairs that it names: a proof stops just short of them. After it, all that break their rules.
std::vector<Proximity> red_pairs(const Story& story, const Query& query, const Config& q, double time) {
  if (!story.fault || time < *story.fault) return {};
  if (time == *story.fault && !story.blames_more) return story.blamed;
  std::vector<Proximity> pairs;
  for (const Contact& contact : contacts(query, q.data())) {
    if (pairs.size() < kMaxContacts) pairs.push_back(signed_distance(query, q.data(), contact.pair));
  }
  std::ranges::stable_sort(pairs, {}, &Proximity::distance);
  return pairs;
}

void add_gaps(const Story& story, const Shot& shot, JsonWriter& gaps) {
  CollisionWorkspace workspace;
  const auto world = prepare_world(shot.model, shot.world, {});
  const ContactTable table = without_resting(story, shot, {*world, table_of(*world), workspace});
  for (const double time : sample_times(story, shot.start, shot.end(), story.shots.back().end())) {
    const Config q = shot.motion.sample(time - shot.start).positions;
    if (!is_checkable(q)) continue;
    const Query query = Query(*world, table, workspace).at(time);
    const std::optional<Proximity> obstacle = clearance(query, PairKind::kObstacle, q.data());
    const std::optional<Proximity> self = clearance(query, PairKind::kSelf, q.data());
    JsonWriter red = JsonWriter::list();
    const std::vector<Proximity> pairs = red_pairs(story, query, q, time);
    for (const Proximity& pair : pairs) red.add(json_pair(pair).text());
    JsonWriter gap = JsonWriter::object().add("time", json_number(time)).add("contacts", red.text());
    if (obstacle) {
      const auto [a, b] = pair_named(bodies_of(*world), obstacle->first, obstacle->second);
      const double margin = table.rule(a, b, PairKind::kObstacle, 0).gap();
      gap.add("obstacle", json_pair(*obstacle).add("margin", json_number(margin)).text());
    }
    if (self) gap.add("self", json_pair(*self).text());
    if (obstacle || self || !pairs.empty()) gaps.add(gap.text());
  }
}
}  // namespace

JsonWriter json_pair(const Proximity& pair) {
  JsonWriter json = JsonWriter::object();
  json.add("first", json_string(pair.first)).add("second", json_string(pair.second));
  json.add("distance", json_number(pair.distance));
  return json;
}

std::string json_gaps(const Story& story) {
  JsonWriter gaps = JsonWriter::list();
  for (const Shot& shot : story.shots) add_gaps(story, shot, gaps);
  return gaps.text();
}
}  // namespace clearway::detail
