#include "parsing/src/mjcf/couplings.hpp"

#include <algorithm>
#include <cmath>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "parsing/src/mjcf/linkage.hpp"

namespace clearway::detail::mjcf {
namespace {
constexpr double kRounding = 1e-9;

/// A constant plus a multiple of each of some joints.
struct Affine {
  std::map<int, double> terms{};
  double constant = 0;

  void add(const Affine& other, double factor) {
    constant += factor * other.constant;
    for (const auto& [joint, coefficient] : other.terms) {
      if (std::abs(terms[joint] += factor * coefficient) < kRounding) terms.erase(joint);
    }
  }
};

class CouplingFinder {
 public:
  CouplingFinder(const CompiledModel& model, const std::vector<bool>& moving, std::vector<std::string>& warnings)
      : model_(model), moving_(moving), warnings_(warnings) {
    for (int j = 0; j < std::ssize(model.joints); ++j) {
      values_.push_back({{{j, 1.0}}, 0});
      found_.ranges.emplace_back(model.joints[j].lower, model.joints[j].upper);
    }
    found_.paddings.resize(model.bodies.size());
  }

  Couplings find() {
    std::vector<const Equality*> curved;
    for (const Equality& equality : model_.equalities) {
      if (!binds_robot(equality)) continue;
      const std::array<double, 5>& a = equality.polynomial;
      if (equality.kind < EqualityKind::kJoint || (equality.second >= 0 && (a[2] != 0 || a[3] != 0 || a[4] != 0))) {
        curved.push_back(&equality);
        continue;
      }
      Affine zero{{}, -a[0]};
      zero.add(stretch(equality, equality.first), 1);
      zero.add(stretch(equality, equality.second), -a[1]);
      const auto [least, most] = span_of(zero);
      if (zero.terms.empty() || (least < kRounding && most > -kRounding)) {
        eliminate(zero);
        continue;
      }
      warnings_.push_back(model_.source + ": equality " + quote(equality.name) + " cannot hold within the ranges of " +
                          names_of(zero) + ", so those are taken to be independent");
    }
    for (const Tendon& tendon : model_.tendons) {
      if (is_robots(tendon) && tendon.upper - tendon.lower < kRounding)
        eliminate(resolved({tendon.terms, -tendon.lower}));
    }
    for (int j = 0; j < std::ssize(values_); ++j) found_.joints.push_back(as_coupling(j));
    for (const Tendon& tendon : model_.tendons) keep_limits(tendon);
    for (const Linkage& linkage : linkages(curved)) fit_linkage(model_, linkage, found_, warnings_);
    return found_;
  }

 private:
  [[nodiscard]] bool is_robots(const Tendon& tendon) const {
    return !tendon.terms.empty() &&
           std::ranges::all_of(tendon.terms, [this](const auto& term) { return moving_[term.first]; });
  }

  [[nodiscard]] std::vector<int> joints_of(const Equality& equality) const {
    if (equality.kind < EqualityKind::kJoint) return model_.joints_between(equality.first, equality.second);
    std::vector<int> joints;
    for (const int side : {equality.first, equality.second}) {
      for (const auto& term : terms_of(model_, equality, side)) joints.push_back(term.first);
    }
    return joints;
  }

  /// Whether it ties joints of the robot to each other, and to nothing else.
  bool binds_robot(const Equality& equality) {
    const std::vector<int> joints = joints_of(equality);
    const auto own = std::ranges::count_if(joints, [this](int joint) { return moving_[joint]; });
    const auto is_spatial = [&](int side) { return side >= 0 && model_.tendons.at(side).terms.empty(); };
    if (equality.kind == EqualityKind::kTendon && (is_spatial(equality.first) || is_spatial(equality.second))) {
      throw InputError(model_.source, "equality " + quote(equality.name) +
                                          " holds the length of a spatial tendon, which no plan would keep; make it "
                                          "inactive, or use a fixed tendon");
    }
    const auto is_led = [this](int body) {
      const int top = model_.top_of(body);
      return model_.bodies[top].mocap ? top : 0;
    };
    const bool led = equality.kind < EqualityKind::kJoint && is_led(equality.first) != is_led(equality.second);
    if (own > 0 && (led || own < std::ssize(joints))) {
      warnings_.push_back(model_.source + ": equality " + quote(equality.name) +
                          " ties the robot to a mocap body or to another object, and plans take no account of it");
      return false;
    }
    return own > 0;
  }

  /// In terms of the joints that are independent so far.
  [[nodiscard]] Affine resolved(const Affine& sum) const {
    Affine result{{}, sum.constant};
    for (const auto& [joint, coefficient] : sum.terms) result.add(values_[joint], coefficient);
    return result;
  }

  /// How far one side of an equality is from its value at `qpos0`.
  [[nodiscard]] Affine stretch(const Equality& equality, int side) const {
    Affine sum{terms_of(model_, equality, side)};
    for (const auto& [joint, coefficient] : sum.terms) sum.constant -= coefficient * model_.joints[joint].ref;
    return resolved(sum);
  }

  /// The least and greatest values within the joints' ranges.
  [[nodiscard]] std::pair<double, double> span_of(const Affine& sum) const {
    std::pair span(sum.constant, sum.constant);
    for (const auto& [joint, coefficient] : sum.terms) {
      const auto [lower, upper] = found_.ranges[joint];
      span.first += std::min(coefficient * lower, coefficient * upper);
      span.second += std::max(coefficient * lower, coefficient * upper);
    }
    return span;
  }

  /// Solves for one joint: the last that has no actuator, or else the last.
  void eliminate(const Affine& zero) {
    if (zero.terms.empty()) return;
    const auto pivot = *std::ranges::max_element(zero.terms, {}, [this](const auto& term) {
      return std::pair(!model_.joints[term.first].actuated, term.first);
    });
    for (Affine& value : values_) {
      const auto term = value.terms.find(pivot.first);
      if (term != value.terms.end()) value.add(zero, -term->second / pivot.second);
    }
  }

  [[nodiscard]] std::string names_of(const Affine& sum) const {
    std::vector<std::string> names;
    names.reserve(sum.terms.size());
    for (const auto& term : sum.terms) names.push_back(model_.joints[term.first].name);
    return quote_all(names);
  }

  [[nodiscard]] Coupling as_coupling(int joint) const {
    const Affine& value = values_[joint];
    if (value.terms.size() > 1) {
      throw InputError(model_.source, "joint " + quote(model_.joints[joint].name) + " is coupled to " +
                                          names_of(value) + " at once, but a joint can follow only one other");
    }
    if (value.terms.empty()) return {-1, 0, value.constant};
    return {value.terms.begin()->first, value.terms.begin()->second, value.constant};
  }

  void keep_limits(const Tendon& tendon) {
    if (!std::isfinite(tendon.lower)) return;
    if (tendon.terms.empty()) {
      warnings_.push_back(model_.source + ": plans do not keep the limits of spatial tendon " + quote(tendon.name));
    }
    if (!is_robots(tendon)) return;
    const Affine length = resolved({tendon.terms});
    if (length.terms.size() == 1) {
      const auto [joint, coefficient] = *length.terms.begin();
      const auto [from, to] =
          std::minmax({(tendon.lower - length.constant) / coefficient, (tendon.upper - length.constant) / coefficient});
      auto& [lower, upper] = found_.ranges[joint];
      lower = std::max(lower, from);
      upper = std::min(upper, to);
    }
    const auto [least, most] = span_of(length);
    if (length.terms.size() < 2 || (least > tendon.lower - kRounding && most < tendon.upper + kRounding)) return;
    const std::string subject = "the limits of tendon " + quote(tendon.name) + " bind joints " + names_of(length);
    if (std::ranges::all_of(length.terms, [this](const auto& term) { return model_.joints[term.first].actuated; })) {
      throw InputError(model_.source, subject + " together, which no plan would keep; narrow the joints' own ranges");
    }
    warnings_.push_back(model_.source + ": " + subject + " together, and plans do not keep them");
  }

  /// Equalities that share an independent joint are solved together.
  [[nodiscard]] std::vector<Linkage> linkages(const std::vector<const Equality*>& curved) const {
    std::vector<Linkage> all;
    for (const Equality* equality : curved) {
      Linkage joined{{equality}, {}};
      for (const int joint : joints_of(*equality)) {
        if (found_.joints[joint].driver >= 0) joined.joints.insert(found_.joints[joint].driver);
      }
      for (auto other = all.begin(); other != all.end();) {
        if (std::ranges::none_of(other->joints, [&joined](int joint) { return joined.joints.contains(joint); })) {
          ++other;
          continue;
        }
        joined.joints.merge(other->joints);
        joined.equalities.insert(joined.equalities.begin(), other->equalities.begin(), other->equalities.end());
        other = all.erase(other);
      }
      if (!joined.joints.empty()) all.push_back(std::move(joined));
    }
    return all;
  }

  const CompiledModel& model_;
  const std::vector<bool>& moving_;
  std::vector<std::string>& warnings_;
  std::vector<Affine> values_;
  Couplings found_;
};
}  // namespace

Couplings find_couplings(const CompiledModel& model, const std::vector<bool>& moving,
                         std::vector<std::string>& warnings) {
  return CouplingFinder(model, moving, warnings).find();
}

bool is_passive(const CompiledModel& model, const Couplings& couplings, int joint) {
  for (int j = 0; j < std::ssize(model.joints); ++j) {
    if (model.joints[j].actuated && couplings.joints[j].driver == couplings.joints[joint].driver) return false;
  }
  return model.carries_actuator(0);
}
}  // namespace clearway::detail::mjcf
