#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clearway {
struct LoadOptions;
struct PlanOptions;
}  // namespace clearway

namespace clearway::cli {
enum ExitStatus { kDone = 0, kNoAnswer = 1, kBadInput = 2 };

/// The command line. Each command reads the fields that it has options for.
struct Arguments {
  std::string input;  ///< The scene, problems or model.
  std::string trajectory;
  std::string output;  ///< Empty for standard output.
  std::optional<std::string> planner;
  std::optional<std::uint64_t> seed;
  std::optional<double> timeout;
  std::optional<double> refine;
  std::optional<double> mass_error;
  std::optional<double> tolerance;
  std::size_t threads = 1;
  bool path_only = false;
  std::vector<std::string> joints;  ///< Each is "name=value".
  bool json = false;
  std::string srdf;
  std::string joint_limits;
  std::vector<std::string> waived_links;
  std::vector<std::string> xacro_args;  ///< Each is "name:=value".
  std::vector<std::string> packages;    ///< Folders to search for packages.
  std::optional<std::string> format;
  std::optional<double> rate;
  std::optional<std::size_t> motion;
  std::optional<double> stamp;
  bool no_anticipation = false;
  bool no_detours = false;
  std::optional<std::string> arm;
  std::string link;
  std::optional<std::string> axis;  ///< This and the next two are numbers with commas between them.
  std::vector<std::string> directions;
  std::optional<std::string> region;
  double step = 0;
};

// Each throws for bad input, or a result that cannot be written.
ExitStatus run_plan(const Arguments& arguments);
ExitStatus run_check(const Arguments& arguments);
ExitStatus run_retime(const Arguments& arguments);
ExitStatus run_servo(const Arguments& arguments);
ExitStatus run_bench(const Arguments& arguments);
ExitStatus run_fk(const Arguments& arguments);
ExitStatus run_ik(const Arguments& arguments);
ExitStatus run_reach(const Arguments& arguments);
ExitStatus run_inspect(const Arguments& arguments);
ExitStatus run_expand(const Arguments& arguments);
ExitStatus run_srdf(const Arguments& arguments);
ExitStatus run_export(const Arguments& arguments);
ExitStatus run_view(const Arguments& arguments);

/// The options of a command that takes a model, with the meshes left unread.
/// @throws InputError if an argument is not "name:=value".
[[nodiscard]] LoadOptions load_options(const Arguments& arguments);

/// Lets the command line override a scene's options.
void override_options(const Arguments& arguments, PlanOptions& options);

// Values of options. Each throws InputError, which names `option`, unless all of `text` is as asked.
[[nodiscard]] double parse_number(const std::string& option, const std::string& text);
[[nodiscard]] std::uint64_t parse_whole_number(const std::string& option, const std::string& text);
[[nodiscard]] std::string parse_planner(const std::string& option, const std::string& text);

/// The planners' names, for help.
[[nodiscard]] std::string list_planners();
}  // namespace clearway::cli
