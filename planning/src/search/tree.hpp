#pragma once
#include <vector>

#include "planning/src/search/step_projector.hpp"

namespace clearway::detail {
/// A forest of configurations, with a nearest-neighbour search in a weighted Euclidean metric.
class Tree {
 public:
  struct Node {
    int parent;  ///< Negative for a root.
    int root;    ///< The number that its root was given.
    float step;  ///< How far the next try from here goes.
    bool cut = false;
    StepProjector::Planes planes{};
  };
  struct Nearest {
    int node;
    double distance;
  };

  /// @param origin  A point near the configurations, from which they are measured in single precision.
  Tree(std::vector<double> weights, const double* origin);

  int add(const double* q, const Node& node);
  /// Removes a node and all that grew from it.
  void cut(int node);
  void clear();

  [[nodiscard]] Nearest nearest(const double* q);
  [[nodiscard]] int size() const { return static_cast<int>(nodes_.size()); }
  [[nodiscard]] Node& operator[](int node) { return nodes_[node]; }
  /// Valid until the next `add`.
  [[nodiscard]] const double* config(int node) const { return &configs_[node * weights_.size()]; }

 private:
  [[nodiscard]] float& coordinate(int node, std::size_t joint) {
    return lanes_[(node / 8 * weights_.size() + joint) * 8 + node % 8];
  }

  std::vector<double> weights_;
  std::vector<double> origin_;
  std::vector<Node> nodes_;
  std::vector<double> configs_;
  std::vector<float> lanes_;  ///< Blocks of eight nodes, by joint.
  std::vector<float> query_;
};
}  // namespace clearway::detail
