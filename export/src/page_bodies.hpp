#pragma once
#include <map>
#include <string>
#include <vector>

#include "export/src/page_shapes.hpp"
#include "export/src/story.hpp"

// The bodies of a story as JSON for the viewer: see export/viewer/types.d.ts.
namespace clearway::detail {
/// In place of a link's index.
inline constexpr std::ptrdiff_t kWorld = -1;

/// Every body that is in any shot. One that is added under the name of an earlier one is another body.
/// Each belongs to the arm that owns it, or else to the first.
class PageBodies {
 public:
  /// The story must outlive it.
  explicit PageBodies(const Story& story);

  [[nodiscard]] std::string bodies(PageShapes& shapes) const;
  /// Those of the bodies that change, and are in that shot.
  [[nodiscard]] std::string placements(std::size_t arm, std::size_t shot) const;
  /// The link or body that has a name in a shot, or the world for an empty name.
  [[nodiscard]] std::string anchor(std::size_t arm, std::size_t shot, const std::string& name) const;

 private:
  /// The shapes that share a name, in the frame (F) of a link or the world. The body's own frame is the first part's.
  struct Placed {
    std::ptrdiff_t link = kWorld;
    std::vector<std::pair<const Shape*, Pose>> parts{};
    const std::vector<Keyframe>* motion = nullptr;  ///< Of the first part, if it has one.

    [[nodiscard]] JsonWriter json() const;
  };
  struct Body {
    std::string name;
    std::size_t arm;
    Placed first;
    std::size_t first_shot;
    std::size_t last_shot = 0;
    bool is_carried = false;
    bool changes = false;
  };

  void add_bodies(std::size_t arm);
  [[nodiscard]] std::map<std::string, Placed> placed_in(std::size_t arm, std::size_t shot) const;
  [[nodiscard]] std::size_t index_of(std::size_t arm, std::size_t shot, const std::string& name) const;

  const Story& story_;
  std::vector<Body> bodies_;
  /// Of the bodies that have each arm and name, in order of time.
  std::map<std::pair<std::size_t, std::string>, std::vector<std::size_t>> indices_;
};

/// Adds an arm's targets, paths, traces and speeds.
void add_guides(const Story& story, std::size_t arm, const PageBodies& bodies, JsonWriter& json);
}  // namespace clearway::detail
