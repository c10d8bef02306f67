#pragma once
#include <deque>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/arms.hpp"
#include "planning/src/proof/arm_course.hpp"

namespace clearway::detail {
/// Several arms in one world, as a request for each. In an arm's world the others, and the bodies that they handle, are
/// obstacles. Those have the same names and ids in every view that is taken of them.
class SharedCell {
 public:
  /// `arms` must outlive it. @throws InputError, which names the arm, or Interrupted.
  SharedCell(const World& world, const std::vector<Arm>& arms, double skew, const Deadline& deadline);

  [[nodiscard]] std::size_t size() const { return arms_.size(); }
  [[nodiscard]] const Arm& arm(std::size_t i) const { return arms_[i]; }
  [[nodiscard]] double skew() const { return skew_; }
  /// What an arm adds to the skew of each obstacle that moves. One that tracks a body must start on time.
  [[nodiscard]] double skew_of_obstacles(std::size_t i) const { return requests_[i].tracks() ? 0 : skew_; }
  /// With nothing of the others but their bases.
  [[nodiscard]] const Request& alone(std::size_t i) const { return requests_[i]; }
  /// An arm that has done nothing yet.
  [[nodiscard]] ArmCourse at_start(std::size_t i) const {
    return {requests_[i], arms_[i].name + "/", skew_of_obstacles(i)};
  }

  /// What `view` makes of the course of each arm but one.
  [[nodiscard]] static std::vector<Obstacle> others(std::size_t i, const std::vector<ArmCourse>& courses,
                                                    const std::function<std::vector<Obstacle>(const ArmCourse&)>& view);
  /// A request of an arm's, or a part of one, among the others as they move.
  /// @param giving_way  Courses that are not heeded after their end. That is no proof against them.
  [[nodiscard]] Request among(std::size_t i, Request request, const std::vector<ArmCourse>& courses,
                              double padding = ArmCourse::kPadding,
                              const std::set<const ArmCourse*>& giving_way = {}) const;

  /// Proves an arm's segments with no other arm about, and extends its course by them. @throws Interrupted
  [[nodiscard]] CheckResult follow(std::size_t i, const std::vector<Segment>& segments, ArmCourse& course,
                                   const Deadline& deadline) const;
  /// Proves each arm's segments against those of the others, from their points alone. Only this makes a success.
  /// @param measures  Whether to find clearances too. @throws Interrupted
  [[nodiscard]] ArmsCheckResult prove(const std::vector<std::vector<Segment>>& segments, bool measures,
                                      const Deadline& deadline) const;

  /// Gives a result the failure of an arm.
  template <class Result>
  [[nodiscard]] Result failed(Result result, std::size_t i, Failure failure) const {
    result = detail::failed(std::move(result), std::move(failure), requests_[i].titles);
    result.message = title(i) + ": " + result.message;
    return result;
  }
  /// Does some work for an arm, whose name an InputError then has.
  template <class Work>
  auto for_arm(std::size_t i, const Work& work) const {
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError(title(i), error.what());
    }
  }

 private:
  [[nodiscard]] std::string title(std::size_t i) const { return "arm " + quote(arms_[i].name); }
  [[nodiscard]] Request request_in(std::size_t i, const World& world, bool is_on_time) const;

  const std::vector<Arm>& arms_;
  double skew_;
  std::deque<World> worlds_;
  std::vector<Request> requests_;
};
}  // namespace clearway::detail
