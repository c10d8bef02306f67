// Writes a motion's resting contacts into a copy of the contact table, each for its span of time, and proves the
// motion under that table. Samples only choose the spans: whatever they miss, the rules in the table are proved.
#include <algorithm>

#include "clearway/trajectory/internal/spline.hpp"
#include "planning/src/proof/resting_contacts.hpp"

namespace clearway::detail {
namespace {
/// How far any point may travel between two looks at a resting contact, at first and at most, in metres. Longer steps
/// take fewer looks, and leave the weaker rule in force for longer after the pair is clear.
constexpr double kFirstLook = 0.002;
constexpr double kLongestLook = 0.02;
constexpr double kLookGrowth = 1.15;
/// A pair that must leave gains this share of the way that its body travels, after a first stretch that is free. A
/// carried body also has its own size, to get out of a slot. Less would let it slide along what it should leave.
constexpr double kLeavingSlope = 0.15;
constexpr double kFreeTravel = 0.02;
/// It also keeps this share of the most that it has gained.
constexpr double kGainKept = 0.5;

/// The time, from `time` towards `end`, by which no point has travelled more than about `travel`.
double advance(const Spline& curve, const std::vector<double>& leverage, double time, double end, double travel) {
  const int step = end > time ? 1 : -1;
  for (int piece = curve.piece_at(time); time != end; piece += step) {
    const double edge = curve.time(step > 0 ? piece + 1 : piece);
    const double speed = curve.weighted_speed(piece, leverage);
    if (speed * std::abs(edge - time) > travel) return std::nextafter(time + step * travel / speed, edge);
    travel -= speed * std::abs(edge - time);
    time = edge;
  }
  return end;
}

/// A resting contact on its way from one end of a curve.
struct Window {
  Resting resting;  ///< Its contact's time is when the window opens.
  PairRule rule;    ///< In force since `since`.
  double since;
  double until;
  Eigen::Vector3d offset = Eigen::Vector3d::Zero();  ///< Of its bodies, at the last look.
  double travel = 0;                                 ///< Beyond the stretch that is free.
  bool cleared = false;
};

class WindowWriter {
 public:
  WindowWriter(const Query& query, const Spline& curve, ContactTable& table)
      : query_(query), curve_(curve), table_(table), q_(curve.joints()) {}

  /// Goes from `begin` towards `end`, and ends each contact's window at a time when it is seen clear.
  std::vector<Window> write(const std::vector<Resting>& contacts, double begin, double end) {
    std::vector<Window> windows;
    curve_.evaluate(begin, q_.data());
    for (const Resting& resting : contacts) {
      Window& window = windows.emplace_back(Window{resting, resting.rule, begin, end});
      window.resting.contact.time = begin;
      if (!resting.must_leave) continue;
      window.offset = offset_of(resting.contact.pair);
      window.travel = -kFreeTravel - size_of_load(resting.contact.pair);
    }
    const auto is_open = [](const Window& window) { return !window.cleared && !window.resting.contact.still; };
    for (double time = begin, look = kFirstLook; time != end && std::ranges::any_of(windows, is_open);
         look = std::min(kLookGrowth * look, kLongestLook)) {
      query_.deadline.check();
      const double before = std::exchange(time, advance(curve_, leverage_of(query_.world), time, end, look));
      curve_.evaluate(time, q_.data());
      const std::vector<Contact> near = detail::contacts(query_.after(time), q_.data(), kRestingPlay);
      for (const Contact& contact : near) add_if_flush(windows, contact, before, end);
      for (Window& window : windows) {
        if (!is_open(window)) continue;
        const auto contact = std::ranges::find(near, window.resting.contact.pair, &Contact::pair);
        window.cleared = contact == near.end();
        if (window.cleared) window.until = time;
        if (!window.cleared && window.resting.must_leave) tighten(window, contact->distance, time);
      }
    }
    for (const Window& window : windows) close(window, window.until);
    return windows;
  }

 private:
  /// A part that is still sliding along one neighbour may come flush with the next, as up the side of a stack.
  void add_if_flush(std::vector<Window>& windows, const Contact& contact, double since, double until) const {
    const BodyIndex& bodies = bodies_of(query_.world);
    const BodyId part = contact.pair.first;
    const auto slides = [part](const Window& window) {
      return !window.cleared && !window.resting.must_leave && window.rule.erosion(part) > 0;
    };
    const auto is_known = [&contact](const Window& window) { return window.resting.contact.pair == contact.pair; };
    if (contact.required != 0 || !bodies.is_attached(part) || !bodies.is_obstacle(contact.pair.second) ||
        is_mover(query_.world, contact.pair.second) || std::ranges::none_of(windows, slides) ||
        std::ranges::any_of(windows, is_known))
      return;
    Resting flush{contact, {-kRestingPlay, part}, false};
    flush.contact.time = since;
    windows.push_back({flush, flush.rule, since, until});
  }

  [[nodiscard]] Eigen::Vector3d offset_of(BodyPair pair) const {
    const auto centre = [this](BodyId body) -> Eigen::Vector3d {
      const auto sphere = bounding_sphere(query_, q_.data(), body);
      return sphere ? sphere->centre : Eigen::Vector3d::Zero();
    };
    return centre(pair.first) - centre(pair.second);
  }

  [[nodiscard]] double size_of_load(BodyPair pair) const {
    const BodyIndex& bodies = bodies_of(query_.world);
    const BodyId load = bodies.is_attached(pair.first) ? pair.first : pair.second;
    const auto sphere = bodies.is_attached(load) ? bounding_sphere(query_, q_.data(), load) : std::nullopt;
    return sphere ? 2 * sphere->radius : 0;
  }

  void tighten(Window& window, double distance, double time) {
    const Resting& first = window.resting;
    const Eigen::Vector3d offset = offset_of(first.contact.pair);
    window.travel += (offset - std::exchange(window.offset, offset)).norm();
    const double gain = std::max(kLeavingSlope * window.travel, kGainKept * (distance - first.contact.distance));
    const double required = std::min(first.rule.distance + gain, first.contact.required);
    if (required <= window.rule.distance) return;
    close(window, time);
    window.rule.distance = required;
    window.since = time;
  }

  void close(const Window& window, double time) {
    table_.set(window.resting.contact.pair, window.rule, std::min(window.since, time), std::max(window.since, time));
  }

  const Query& query_;
  const Spline& curve_;
  ContactTable& table_;
  Config q_;
};

/// Most curves pass, and finding where a contact begins is slower than finding that there is one.
std::optional<Contact> first_contact(const Query& query, const Spline& curve) {
  const std::optional<Contact> any = continuous_check(query, curve, ContactSearch::kAny);
  return any ? continuous_check(query, curve, ContactSearch::kFirst).value_or(*any) : any;
}
}  // namespace

CollisionProof prove_collision_free(const Query& query, const Spline& curve, const RestingRules& leaving,
                                    const RestingRules* arriving) {
  CollisionProof proof;
  const auto config_at = [&curve](double time) {
    Config q(curve.joints());
    curve.evaluate(time, q.data());
    return q;
  };
  const auto fail = [&](double time, const std::vector<Contact>& contacts, bool stays) {
    Failure failure = contact_failure(query.after(time), config_at(time), contacts);
    failure.time = time;
    if (stays) failure.kind = FailureKind::kNotMovingAway;
    return CollisionProof{std::move(failure), {}};
  };
  const Config start = config_at(curve.begin());
  const RestingContacts first = resting_contacts(query.after(curve.begin()), start, leaving);
  if (!first.refused.empty()) return fail(curve.begin(), first.refused, false);
  std::vector<Resting> last;
  if (arriving != nullptr && arriving->has_parts())
    last = resting_contacts(query.after(curve.end()), config_at(curve.end()), *arriving).permitted;
  if (first.permitted.empty() && last.empty()) {
    const std::optional<Contact> contact = first_contact(query, curve);
    return contact ? fail(contact->time, {*contact}, false) : proof;
  }

  ContactTable table = query.table;
  WindowWriter writer(query, curve, table);
  const std::vector<Window> leaves = writer.write(first.permitted, curve.begin(), curve.end());
  const std::vector<Window> arrives = writer.write(last, curve.end(), curve.begin());
  const auto is_leaving = [&leaves](const Contact& contact) {
    return std::ranges::any_of(leaves, [&contact](const Window& window) {
      return window.resting.must_leave && window.resting.contact.pair == contact.pair && contact.time <= window.until &&
             window.rule.distance > 0;
    });
  };
  if (const auto found = contacts({query, table}, start.data(), 0, curve.begin()); !found.empty())
    return fail(curve.begin(), found, false);
  if (const auto contact = first_contact({query, table}, curve))
    return fail(contact->time, {*contact}, is_leaving(*contact));
  for (const Window& window : leaves) {
    if (window.cleared || !window.resting.must_leave || arriving == nullptr || leaving.event_end) continue;
    const BodyPair pair = window.resting.contact.pair;
    if (std::ranges::any_of(last, [&pair](const Resting& other) { return other.contact.pair == pair; })) continue;
    const std::vector<Contact> at_end = contacts(query, config_at(curve.end()).data());
    if (std::ranges::count(at_end, pair, &Contact::pair) > 0) return fail(curve.end(), {window.resting.contact}, true);
  }

  const BodyIndex& bodies = bodies_of(query.world);
  for (const std::vector<Window>* windows : {&leaves, &arrives}) {
    for (const Window& window : *windows) {
      const BodyPair pair = window.resting.contact.pair;
      const auto [from, to] = std::minmax({window.resting.contact.time, window.until});
      proof.resting.push_back(
          {pair,
           {bodies.name(pair.first), bodies.name(pair.second), window.resting.rule.distance, from, to},
           windows == &arrives,
           window.resting.is_free()});
    }
  }
  return proof;
}
}  // namespace clearway::detail
