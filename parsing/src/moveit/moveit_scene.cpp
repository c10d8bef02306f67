#include "parsing/src/moveit/moveit_scene.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <set>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"
#include "parsing/src/numbers.hpp"
#include "parsing/src/outer_shapes.hpp"

// Frames: F the file's, O an object, S a shape.
namespace clearway::detail {
namespace {
constexpr std::size_t kShown = 40;

class SceneParser {
 public:
  SceneParser(std::string_view text, const std::string& file, std::vector<std::string>& warnings)
      : rest_(text), file_(file), warnings_(warnings) {}

  std::vector<WorldShape> parse() {
    if (!rest_.starts_with("* ")) rest_of_line();  // The scene's name, which may be blank.
    for (std::string_view mark = word("'*' or the closing '.'"); mark != "."; mark = word("'*' or the closing '.'")) {
      if (mark != "*") refuse_word(mark, "'*' and an object's name, or the closing '.'");
      read_object();
    }
    skip_space();
    if (!rest_.empty()) refuse("there is more after the '.' that ends the scene");
    if (shapes_.empty()) warnings_.push_back(where() + ": the scene has no shape, so it adds no obstacle");
    return std::move(shapes_);
  }

 private:
  [[nodiscard]] std::string where() const { return file_ + ":" + std::to_string(line_); }
  [[noreturn]] void refuse(const std::string& problem) const {
    throw InputError(where(), name_.empty() ? problem : "in object " + quote(name_) + ", " + problem);
  }
  [[noreturn]] void refuse_word(std::string_view found, const std::string& wanted) const {
    refuse(quote(found.substr(0, kShown)) + " stands where a MoveIt .scene has " + wanted +
           (found.find(',') != std::string_view::npos ? "; write decimals with a point" : ""));
  }

  void skip_space() {
    for (; !rest_.empty() && std::string_view(" \t\r\n").find(rest_.front()) != std::string_view::npos;
         rest_.remove_prefix(1)) {
      if (rest_.front() == '\n' && rest_.size() > 1) ++line_;
    }
  }

  /// Without the white space around it.
  std::string_view rest_of_line() {
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(line.size());
    line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
    return line.substr(0, line.find_last_not_of(" \t\r") + 1);
  }

  std::string_view word(const char* wanted) {
    skip_space();
    if (rest_.empty())
      refuse(std::string("the file ends where it should have ").append(wanted).append("; is it cut short?"));
    return take_word(rest_);
  }

  double real(const char* wanted) {
    const std::string_view text = word(wanted);
    const std::optional<double> value = parse_number(text);
    if (!value) refuse_word(text, wanted);
    return *value;
  }

  std::uint32_t whole(const char* wanted) {
    const std::string_view text = word(wanted);
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size()) refuse_word(text, wanted);
    return value;
  }

  Eigen::Vector3d vector(const char* wanted) { return {real(wanted), real(wanted), real(wanted)}; }

  Pose pose() {
    Pose result = make_pose(vector("a position"));
    const Eigen::Vector3d xyz = vector("a quaternion");
    const Eigen::Quaterniond turn(real("a quaternion"), xyz.x(), xyz.y(), xyz.z());
    if (!(std::abs(turn.norm() - 1) <= 1e-2)) refuse("a quaternion (x y z w) has a length that is not 1");
    result.linear() = turn.normalized().toRotationMatrix();
    return result;
  }

  /// The older form goes straight on to the number of shapes, alone on its line.
  bool next_is_pose() {
    skip_space();
    std::string_view line = rest_.substr(0, rest_.find('\n'));
    take_word(line);
    return !take_word(line).empty();
  }

  Mesh mesh() {
    const std::uint32_t vertex_count = whole("the number of vertices");
    const std::uint32_t triangle_count = whole("the number of triangles");
    std::vector<Eigen::Vector3d> vertices;  // The counts reserve nothing: the file may not hold what they promise.
    std::vector<Mesh::Triangle> triangles;
    while (vertices.size() < vertex_count) vertices.push_back(vector("a vertex"));
    while (triangles.size() < triangle_count) {
      triangles.push_back({whole("a vertex's index"), whole("a vertex's index"), whole("a vertex's index")});
    }
    try {
      return {vertices, std::move(triangles)};
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  void warn_once(const std::string& text) {
    if (warned_.insert(text).second) warnings_.push_back(where() + ": " + text);
  }

  /// A shape, posed in the frame that the file goes on to give for it.
  WorldShape solid() {
    const std::string_view type = word("a shape");
    if (type == "box") return {name_, Box{vector("a box's size")}};
    if (type == "sphere") return {name_, Sphere{real("a radius")}};
    if (type == "cylinder") return {name_, Cylinder{real("a radius"), real("a length")}};
    if (type == "mesh") return {name_, mesh()};
    if (type == "cone") {
      const Cylinder size{real("a radius"), real("a length")};
      if (fault_of(size) != nullptr || size.radius == 0 || size.length == 0) {
        refuse("a cone has a size that is not positive, or is over 1e7 m");
      }
      warn_once("a cone is taken as a mesh around it, which is up to 1% larger");
      return {name_, mesh_around_cone(size.radius, size.length)};
    }
    if (type != "plane") {
      refuse("the shape " + quote(type.substr(0, kShown)) +
             " is not supported; use box, sphere, cylinder, cone, plane or mesh");
    }
    const Eigen::Vector3d normal = vector("a plane's a, b and c");
    const double offset = real("a plane's d");
    if (!std::isnormal(normal.squaredNorm())) refuse("a plane has a normal with no direction");
    warn_once("a plane is taken to be solid where ax + by + cz + d < 0");
    const Slab slab = slab_under_plane(normal);
    return {name_, slab.box, make_pose(-offset / normal.squaredNorm() * normal) * slab.X_PB};
  }

  void read_object() {
    name_.clear();
    const std::string_view name = rest_of_line();
    if (name.empty()) refuse("an object has no name after its '*'");
    name_ = name;
    const bool posed = next_is_pose();
    const Pose X_FO = posed ? pose() : Pose::Identity();
    for (std::uint32_t left = whole("the number of shapes"); left > 0; --left) {
      WorldShape shape = solid();
      if (const char* fault = fault_of(shape.shape)) refuse(std::string("a shape ") + fault);
      shape.X_FS = X_FO * pose() * shape.X_FS;
      if (const char* fault = fault_of(shape.X_FS)) refuse(std::string("a shape ") + fault);
      for (int channel = 0; channel < 4; ++channel) real("a colour (r g b a)");
      shapes_.push_back(std::move(shape));
    }
    for (std::uint32_t left = posed ? whole("the number of subframes") : 0; left > 0; --left) {
      word("a subframe's name");
      rest_of_line();
      pose();
    }
  }

  std::string_view rest_;
  const std::string& file_;
  std::vector<std::string>& warnings_;
  int line_ = 1;
  std::string name_;  ///< Of the object that is being read.
  std::set<std::string> warned_;
  std::vector<WorldShape> shapes_;
};
}  // namespace

std::vector<WorldShape> parse_moveit_scene(std::string_view text, const std::string& file,
                                           std::vector<std::string>& warnings) {
  return SceneParser(text, file, warnings).parse();
}
}  // namespace clearway::detail
