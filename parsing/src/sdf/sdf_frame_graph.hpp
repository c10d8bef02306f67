#pragma once
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "parsing/src/sdf/sdf_part.hpp"

namespace clearway::detail {
/// SDF's two graphs of frames, resolved: what each pose is relative to, and which link each frame is attached to.
class SdfFrameGraph {
 public:
  /// The frame of a part (P), or of the world. H is the frame of its holder.
  struct Frame {
    const SdfPart* part = nullptr;  ///< Null for the world.
    Frame* holder = nullptr;        ///< The model that it is in, or the world.
    std::string scope{};            ///< The models around it, as in "robot::hand::".
    std::vector<Frame*> inner{};    ///< Of a model or the world: its parts, in their order.
    std::optional<Pose> X_HP{};     ///< Known once the graph is made, as are those below.
    const Frame* body = nullptr;    ///< What it moves with: a link, a model that has no link, or the world.
    const Frame* parent = nullptr;  ///< Of a joint: the body that it hangs from. Its own body is its child.
  };

  /// @param parts  The models and frames of a world. They must outlive the graph.
  /// @throws InputError for a repeated, reserved or unknown name, or frames that depend on each other.
  explicit SdfFrameGraph(const std::vector<const SdfPart*>& parts);
  SdfFrameGraph(const SdfFrameGraph&) = delete;
  SdfFrameGraph& operator=(const SdfFrameGraph&) = delete;

  [[nodiscard]] const Frame& world() const { return frames_.front(); }

 private:
  void add(const SdfPart& part, Frame& holder);
  /// The frame that `user` calls `name` from inside `holder`. No name means `holder`. `role` is for the error.
  [[nodiscard]] Frame& find(Frame& holder, const std::string& name, const Frame& user, const char* role) const;
  [[nodiscard]] Frame& attached_to(Frame& frame) const;
  [[nodiscard]] Frame& relative_to(const Frame& frame) const;
  void attach(Frame& start) const;
  void place(Frame& start) const;
  void connect(Frame& joint) const;

  std::deque<Frame> frames_;             ///< Each model comes before its parts.
  std::map<std::string, Frame*> names_;  ///< By scoped name. A model is also its scope's "__model__".
};
}  // namespace clearway::detail
