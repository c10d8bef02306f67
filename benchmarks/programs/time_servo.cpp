// Times the servo's ticks in each scene of a file, and puts each stream through `Planner::check`. Prints a line of JSON
// for each scene, with the processor time of every tick in microseconds and, if asked, the set-points.
#include <ctime>
#include <fstream>
#include <iostream>

#include "benchmarks/programs/hostile_targets.hpp"
#include "clearway/scenes/internal/json_writer.hpp"
#include "clearway/scenes/internal/servo_lines.hpp"

namespace clearway {
namespace {
using detail::JsonWriter;

/// Of this thread alone, so that other work on the machine does not count.
double microseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return 1e6 * static_cast<double>(now.tv_sec) + 1e-3 * static_cast<double>(now.tv_nsec);
}

struct Run {
  std::string link;
  bool hostile;  ///< Otherwise the target is the scene's joint goal, until that is reached.
  int ticks;
  bool with_points;
};

std::string measure(const SceneRunner& runner, const Scene& scene, const Run& run) {
  const SceneSetup setup = runner.set_up(scene);
  const JointGroup& group = setup.planner.group();
  ServoOptions options = servo_options(scene, group);
  options.detours = Detours::kInStep;
  Servo servo(setup.planner.model(), setup.world, setup.start, options);
  benchmark::HostileTargets hostile(group, setup.world, run.link, options.rate, options.seed);
  const ServoTarget goal = JointTarget{group.config(std::get<JointValues>(std::get<Goal>(scene.goal)), setup.start)};
  std::vector<TrajectoryPoint> points{servo.last().point};
  JsonWriter lines = JsonWriter::list().add(detail::to_json_line(servo.last()));
  JsonWriter times = JsonWriter::list();
  JsonWriter plans = JsonWriter::list();
  bool reached = false;
  bool proved = true;
  for (int tick = 0; (tick < run.ticks && !reached) || !servo.last().at_rest; ++tick) {
    const ServoTarget stop = StopTarget{};
    const ServoTarget& target = tick >= run.ticks ? stop : run.hostile ? hostile.next(points.back().positions) : goal;
    const double began = microseconds();
    const ServoStep& step = servo.step(target);
    // Such a tick ran the planner, which by default has a thread of its own.
    const bool planned = step.status == ServoStatus::kStopped && step.cause == ServoCause::kDetour;
    (planned ? plans : times).add(std::to_string(microseconds() - began));
    points.push_back(step.point);
    proved = proved && step.is_proved;
    if (run.with_points) lines.add(detail::to_json_line(step));
    reached = !run.hostile && (step.point.positions - std::get<JointTarget>(goal).q).norm() < 1e-6;
  }
  const CheckResult check = setup.planner.check(setup.world, Trajectory(group.joint_names(), points));
  return JsonWriter::object()
      .add("name", detail::json_string(scene.name))
      .add("fault", detail::json_string(check.message))
      .add("reached", reached ? "true" : "false")
      .add("proved", proved ? "true" : "false")
      .add("duration", detail::json_number(points.back().time))
      .add("tick_us", times.text())
      .add("plan_us", plans.text())
      .add("joint_names", detail::json_strings(group.joint_names()))
      .add("points", lines.text())
      .text();
}
}  // namespace
}  // namespace clearway

int main(int argc, char** argv) {
  if (argc != 6) {
    std::cerr << "usage: time_servo PROBLEMS LINK hostile|goal TICKS points|times\n";
    return 2;
  }
  try {
    const clearway::Run run{argv[2], argv[3] == std::string("hostile"), std::stoi(argv[4]),
                            argv[5] == std::string("points")};
    const clearway::SceneRunner runner;
    std::ifstream file(argv[1]);
    for (std::string line; std::getline(file, line);) {
      const clearway::Scene scene = clearway::parse_scene(line, std::filesystem::path(argv[1]).parent_path());
      std::cout << clearway::measure(runner, scene, run) << '\n';
    }
  } catch (const std::exception& error) {
    std::cerr << "time_servo: " << error.what() << '\n';
    return 2;
  }
}
