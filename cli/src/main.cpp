#include <CLI/CLI.hpp>
#include <csignal>
#include <sstream>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/planning/request.hpp"
#include "cli/src/commands.hpp"
#include "cli/src/completion.hpp"
#include "cli/src/interrupt.hpp"
#include "cli/src/output.hpp"

namespace clearway::cli {
namespace {
constexpr std::size_t kMaxThreads = 1024;

/// Values are parsed by `take`, as CLI11 would read "010" as octal and accept "nan".
void add_value(CLI::App& command, const std::string& names, const char* type, const std::string& help,
               const std::function<void(const std::string&)>& take) {
  command.add_option_function<std::string>(names, take, help)->type_name(type);
}

void add_file(CLI::App& command, const char* name, std::string& path, const char* help) {
  command.add_option(name, path, help)->required()->type_name("FILE");
}

void add_output(CLI::App& command, Arguments& arguments) {
  add_value(command, "-o,--output", "FILE", "Write to this file, whole or not at all (default: standard output)",
            [&](const std::string& text) {
              if (text.empty()) throw InputError("--output", "the file name is empty");
              arguments.output = text == "-" ? "" : text;
            });
}

void add_seed(CLI::App& command, Arguments& arguments) {
  add_value(command, "--seed", "N", "Random seed (default: the scene's, or 0)",
            [&](const std::string& text) { arguments.seed = parse_whole_number("--seed", text); });
}

void add_timeout(CLI::App& command, Arguments& arguments) {
  add_value(command, "--timeout", "SECONDS", "When to give up (default: the scene's, or 5)",
            [&](const std::string& text) {
              arguments.timeout = parse_number("--timeout", text);
              if (arguments.timeout <= 0) throw InputError("--timeout", "must be above 0 seconds, but is " + text);
            });
}

void add_search_options(CLI::App& command, Arguments& arguments) {
  add_seed(command, arguments);
  add_timeout(command, arguments);
}

void add_plan_options(CLI::App& command, Arguments& arguments) {
  add_search_options(command, arguments);
  add_value(command, "--planner", "NAME", "One of the planners below (default: the scene's, or the first)",
            [&](const std::string& text) { arguments.planner = parse_planner("--planner", text); });
  add_value(command, "--refine", "SECONDS", "Time to spend on a quicker motion (default: the scene's, or 0)",
            [&](const std::string& text) {
              arguments.refine = parse_number("--refine", text);
              if (arguments.refine < 0) throw InputError("--refine", "must be 0 seconds or more, but is " + text);
            });
}

void add_model(CLI::App& command, Arguments& arguments, const char* name, const char* help) {
  add_file(command, name, arguments.input, help);
  command.add_option("ARGS", arguments.xacro_args, "Arguments of a xacro file")->type_name("NAME:=VALUE");
  command.add_option("--packages", arguments.packages, "A folder to search for packages; may be repeated")
      ->allow_extra_args(false)
      ->type_name("FOLDER");
}

void describe_plan(CLI::App& command, Arguments& arguments) {
  command.description("Plan a move, a tool path or a task that is proved free and inside every limit");
  add_file(command, "SCENE", arguments.input, "The scene (JSON)");
  add_plan_options(command, arguments);
  command.footer("Planners: " + list_planners() + R"(

Examples:
  clearway plan scene.json -o trajectory.json
  clearway plan scene.json --seed 7 --timeout 0.5
  clearway plan scene.json --planner ompl:RRTConnect)");
}

void describe_check(CLI::App& command, Arguments& arguments) {
  command.description("Prove or refute a trajectory from any source");
  add_file(command, "SCENE", arguments.input, "The scene (JSON)");
  add_file(command, "TRAJECTORY", arguments.trajectory, "A result, or any JSON with joint_names and points");
  add_value(command, "--mass-error", "SHARE", "Report the worst torques if each link's mass is off by up to this share",
            [&](const std::string& text) {
              arguments.mass_error = parse_number("--mass-error", text);
              if (arguments.mass_error < 0 || arguments.mass_error > 1)
                throw InputError("--mass-error", "must be from 0 to 1, but is " + text + "; 0.1 means 10%");
            });
  add_search_options(command, arguments);
  command.footer(R"(Examples:
  clearway check scene.json trajectory.json
  clearway check scene.json trajectory.json --mass-error 0.1 -o report.json)");
}

void describe_retime(CLI::App& command, Arguments& arguments) {
  command.description("Time and prove a path from another planner");
  add_file(command, "SCENE", arguments.input, "The scene (JSON), for its robot, obstacles, limits and constraints");
  add_file(command, "PATH", arguments.trajectory, "JSON with joint_names and path, a list of position lists");
  add_value(command, "--tolerance", "RADIANS",
            "How far a joint may stray from the path (default: 0.01; 0 stops at corners)",
            [&](const std::string& text) {
              arguments.tolerance = parse_number("--tolerance", text);
              if (arguments.tolerance < 0) throw InputError("--tolerance", "must be 0 or more, but is " + text);
            });
  add_timeout(command, arguments);
  command.footer(R"(Examples:
  clearway retime scene.json path.json -o trajectory.json
  clearway retime scene.json path.json --tolerance 0.1)");
}

void describe_servo(CLI::App& command, Arguments& arguments) {
  command.description("Answer each target on standard input with a set-point that is proved safe");
  add_file(command, "SCENE", arguments.input, "The scene (JSON), which needs no goal");
  add_value(command, "--rate", "HZ", "Ticks a second: one for each line (default: 1000)",
            [&](const std::string& text) { arguments.rate = parse_number("--rate", text); });
  command.add_flag("--no-anticipation", arguments.no_anticipation,
                   "Lag behind a moving target, so as not to overshoot when it halts");
  command.add_flag("--no-detours", arguments.no_detours, "Never plan a way round to a target; only slide");
  add_seed(command, arguments);
  command.footer(R"(Each line is one of:
  {"joints": {"elbow": 0.5}}
  {"link": "tool", "pose": {"xyz": [0.5, 0, 0.4], "rpy": [0, 3.1416, 0]}}
  {"link": "tool", "twist": [0.1, 0, 0, 0, 0, 0]}
  {}                                                  (keeps the last target)

Examples:
  clearway servo scene.json --rate 1000 < targets.jsonl
  joystick | clearway servo scene.json --rate 250 --no-detours | driver)");
}

void describe_bench(CLI::App& command, Arguments& arguments) {
  command.description("Plan many scenes, and sum up the outcomes and times");
  add_file(command, "PROBLEMS", arguments.input, "One scene a line (JSON Lines)");
  add_plan_options(command, arguments);
  command.add_flag("--path-only", arguments.path_only,
                   "Stop at a proved path, and write 'path' in place of 'points'; for free moves only");
  add_value(command, "--threads", "N", "Problems to plan at once (default: 1)", [&](const std::string& text) {
    arguments.threads = parse_whole_number("--threads", text);
    if (arguments.threads < 1 || arguments.threads > kMaxThreads) {
      throw InputError("--threads", "must be from 1 to " + std::to_string(kMaxThreads) + ", but is " + text);
    }
  });
  command.footer("Planners: " + list_planners() + R"(

Examples:
  clearway bench problems.jsonl -o results.jsonl
  clearway bench problems.jsonl -o results.jsonl --threads 4 --timeout 1
  clearway bench problems.jsonl -o /dev/null --path-only --planner ompl:RRTConnect)");
}

void describe_fk(CLI::App& command, Arguments& arguments) {
  command.description("Print the pose of every link");
  add_model(command, arguments, "MODEL", "The robot (URDF, xacro, SDF or MJCF); only MJCF needs its meshes");
  command.add_option("--joints", arguments.joints, "In radians or metres; other joints take the value nearest zero")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("NAME=VALUE,...");
  command.add_flag("--json", arguments.json, "Print JSON in place of a table");
  command.footer(R"(Examples:
  clearway fk arm.urdf
  clearway fk arm.urdf --joints shoulder=0.5,elbow=-1.2 --json)");
}

void describe_ik(CLI::App& command, Arguments& arguments) {
  command.description("List collision-free joint values for a pose goal, nearest the start first");
  add_file(command, "SCENE", arguments.input, "A scene (JSON) with a pose goal, not a tool path or a task");
  add_search_options(command, arguments);
  command.footer(R"(Examples:
  clearway ik scene.json
  clearway ik scene.json --seed 7 -o solutions.json)");
}

void describe_reach(CLI::App& command, Arguments& arguments) {
  command.description("Map where a tool can reach in a scene, as JSON or, with -o FILE.html, as a web page");
  add_file(command, "SCENE", arguments.input, "The scene (JSON), which needs no goal");
  command.add_option("--link", arguments.link, "The tool's link (default: that of the scene's pose goal)")
      ->type_name("NAME");
  add_value(command, "--axis", "X,Y,Z", "The tool's axis, in that link (default: 0,0,1)",
            [&](const std::string& text) { arguments.axis = text; });
  command.add_option("--toward", arguments.directions, "Where that is to point; may be repeated (default: six ways)")
      ->allow_extra_args(false)
      ->type_name("X,Y,Z");
  add_value(command, "--region", "X,Y,Z,X,Y,Z", "Opposite corners of the grid (default: the whole workspace)",
            [&](const std::string& text) { arguments.region = text; });
  add_value(command, "--step", "METRES", "Between positions (default: what gives some thousands)",
            [&](const std::string& text) {
              arguments.step = parse_number("--step", text);
              if (arguments.step <= 0) throw InputError("--step", "must be above 0 m, but is " + text);
            });
  add_seed(command, arguments);
  command.footer(R"(Examples:
  clearway reach scene.json -o reach.html
  clearway reach scene.json --link tool --toward 0,0,-1 --region 0,-0.6,0.1,0.9,0.6,0.1 --step 0.05)");
}

void describe_inspect(CLI::App& command, Arguments& arguments) {
  command.description("Show a robot's tree, limits and mass, and what looks wrong");
  add_model(command, arguments, "MODEL", "The robot (URDF, xacro, SDF or MJCF); only MJCF needs its meshes");
  command.add_option("--srdf", arguments.srdf, "Its SRDF, to show its groups too")->type_name("FILE");
  command.add_option("--joint-limits", arguments.joint_limits, "Its joint_limits.yaml, to apply too")
      ->type_name("FILE");
  command.add_flag("--json", arguments.json, "Print JSON in place of text");
  command.footer(R"(Examples:
  clearway inspect arm.urdf
  clearway inspect arm.urdf.xacro size:=large --packages src --json)");
}

void describe_expand(CLI::App& command, Arguments& arguments) {
  command.description("Print the XML that a xacro file expands to");
  add_model(command, arguments, "FILE", "A URDF, SRDF or SDF written in xacro");
  command.footer(R"(Examples:
  clearway expand arm.urdf.xacro -o arm.urdf
  clearway expand arm.urdf.xacro name:=left size:=large --packages src)");
}

void describe_srdf(CLI::App& command, Arguments& arguments) {
  command.description("Write, for review, the pairs of links that are skipped when a robot has no SRDF");
  add_model(command, arguments, "MODEL", "The robot (URDF, xacro, SDF or MJCF)");
  command
      .add_option("--waive", arguments.waived_links,
                  "A link whose visuals or missing meshes go unchecked; may be repeated")
      ->allow_extra_args(false)
      ->type_name("LINK");
  command.footer(R"(Examples:
  clearway srdf arm.urdf -o arm.srdf
  clearway srdf arm.urdf.xacro size:=large --packages src)");
}

void describe_export(CLI::App& command, Arguments& arguments) {
  command.description("Write a trajectory or a task for a controller, a spreadsheet or a ROS 2 bag");
  add_file(command, "TRAJECTORY", arguments.trajectory, "A result, or any JSON with joint_names and points");
  add_value(command, "--format", "NAME", "csv, ros2 or mcap (default: from the output's .csv, .yaml or .mcap)",
            [&](const std::string& text) { arguments.format = text; });
  add_value(command, "--rate", "HZ", "Samples a second (default: the trajectory's points for csv, 100 for mcap)",
            [&](const std::string& text) { arguments.rate = parse_number("--rate", text); });
  add_value(command, "--arm", "NAME", "For a result of several arms: the one to write",
            [&](const std::string& text) { arguments.arm = text; });
  add_value(command, "--motion", "N", "Only this one of a task's motions, counted from 0",
            [&](const std::string& text) { arguments.motion = parse_whole_number("--motion", text); });
  add_value(command, "--stamp", "SECONDS",
            "For ros2: the controller's time at the first point; a moving start needs it",
            [&](const std::string& text) { arguments.stamp = parse_number("--stamp", text); });
  command.add_option("--scene", arguments.input, "For mcap: the scene, whose robot gives the transforms")
      ->type_name("FILE");
  command.footer(R"(Examples:
  clearway export trajectory.json --format ros2 -o goal.yaml
  clearway export trajectory.json --format csv --rate 500 -o stream.csv
  clearway export arms.json --arm left --format csv -o left.csv
  clearway export trajectory.json --format mcap --scene scene.json -o motion.mcap)");
}

void describe_view(CLI::App& command, Arguments& arguments) {
  command.description("Write a web page that plays a scene's motion, or shows why it has none");
  add_file(command, "SCENE", arguments.input, "The scene (JSON)");
  command.add_option("TRAJECTORY", arguments.trajectory, "A result to check and show (default: plan the scene)")
      ->type_name("FILE");
  add_plan_options(command, arguments);
  command.footer(R"(Examples:
  clearway view scene.json -o scene.html
  clearway view scene.json trajectory.json -o scene.html)");
}

struct Command {
  const char* name;
  void (*describe)(CLI::App&, Arguments&);
  ExitStatus (*run)(const Arguments&);
};
constexpr std::array<Command, 13> kCommands{{{"plan", describe_plan, run_plan},
                                             {"check", describe_check, run_check},
                                             {"retime", describe_retime, run_retime},
                                             {"servo", describe_servo, run_servo},
                                             {"bench", describe_bench, run_bench},
                                             {"fk", describe_fk, run_fk},
                                             {"ik", describe_ik, run_ik},
                                             {"reach", describe_reach, run_reach},
                                             {"inspect", describe_inspect, run_inspect},
                                             {"expand", describe_expand, run_expand},
                                             {"srdf", describe_srdf, run_srdf},
                                             {"export", describe_export, run_export},
                                             {"view", describe_view, run_view}}};

std::vector<CommandWords> words_of(const CLI::App& app) {
  std::vector<CommandWords> commands;
  for (const CLI::App* command : app.get_subcommands({})) {
    CommandWords& words = commands.emplace_back(CommandWords{command->get_name(), {}});
    for (const CLI::Option* option :
         command->get_options([](const CLI::Option* one) { return one->nonpositional(); })) {
      const std::string type = option->get_type_name();
      OptionWords& one = words.options.emplace_back(
          OptionWords{{}, option->get_items_expected_min() > 0, {}, type == "FILE" || type == "FOLDER"});
      for (const std::string& name : option->get_snames()) one.names.push_back(std::string("-").append(name));
      for (const std::string& name : option->get_lnames()) one.names.push_back(std::string("--").append(name));
      if (option->check_lname("planner")) one.choices = planner_names();
      if (option->check_lname("format")) one.choices = {"csv", "ros2", "mcap"};
    }
  }
  return commands;
}

ExitStatus report_usage(const CLI::App& app, const CLI::ParseError& error) {
  const auto chosen = app.get_subcommands();
  const std::vector<std::string> unread = app.remaining();
  std::string problem = error.what();
  if (chosen.empty() && !unread.empty() && !unread[0].starts_with('-')) {
    std::vector<std::string> names;
    names.reserve(kCommands.size());
    for (const Command& command : kCommands) names.emplace_back(command.name);
    problem = "unknown command " + detail::quote(unread[0]) + detail::did_you_mean(unread[0], names);
  }
  const std::string command = chosen.empty() ? "" : chosen[0]->get_name() + " ";
  print_error(problem + "\nRun 'clearway " + command + "--help' for usage and examples.");
  return kBadInput;
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Plans robot motions that are proved free of collision and inside every limit.", "clearway");
  app.set_version_flag("--version", "clearway " CLEARWAY_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);
  Arguments arguments;
  for (const Command& command : kCommands) {
    CLI::App& parser = *app.add_subcommand(command.name)->group("Commands");
    command.describe(parser, arguments);
    add_output(parser, arguments);
  }
  std::string shell;
  CLI::App& completion =
      *app.add_subcommand("completion", "Print a script that makes a shell complete these commands")->group("Commands");
  completion.add_option("SHELL", shell, "bash or zsh")->required()->type_name("NAME");
  completion.footer("Examples:\n  source <(clearway completion bash)");
  app.footer(R"(Examples:
  clearway plan scene.json -o trajectory.json
  clearway check scene.json trajectory.json
  clearway bench --help

Exit status: 0 done, 1 no answer or a failed check, 2 bad input or usage.)");

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {  // For help or the version.
    std::ostringstream text;
    app.exit(request, text, text);
    print_result(text.str());
    return kDone;
  } catch (const CLI::ParseError& error) {
    return report_usage(app, error);
  }
  for (const Command& command : kCommands) {
    if (app.got_subcommand(command.name)) return command.run(arguments);
  }
  if (completion.parsed()) {
    print_result(completion_script(shell, words_of(app)));
    return kDone;
  }
  print_note(app.help());
  return kBadInput;
}
}  // namespace
}  // namespace clearway::cli

int main(int argc, char** argv) {
  // A closed pipe or a file size limit then shows as a failed write, which is reported and cleaned up after.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    clearway::cli::watch_for_interrupts();
    return clearway::cli::run(argc, argv);
  } catch (const std::bad_alloc&) {
    clearway::cli::print_error("out of memory");
  } catch (const std::exception& error) {
    clearway::cli::print_error(error.what());
  }
  return clearway::cli::kBadInput;
}
