#include "planning/src/search/tree.hpp"

#include <bit>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "planning/src/search/tree.cpp"
#include <hwy/foreach_target.h>  // Compiles this file once for each instruction set.

#include "clearway/kinematics/internal/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
namespace {
Tree::Nearest nearest_in_blocks(const float* lanes, int blocks, int joints, const float* query) {
  const hn::RebindToSigned<BlockTag> ints;
  BlockFloats least = splat_block(3e38F);
  auto best = hn::Zero(ints);
  auto index = hn::Iota(ints, 0);
  for (int block = 0; block < blocks; ++block) {
    for (int lane = 0; lane < 8; lane += kBlockLanes) {
      BlockFloats sum = splat_block(0);
      const float* row = lanes + static_cast<std::ptrdiff_t>(block) * joints * 8 + lane;
      for (int j = 0; j < joints; ++j, row += 8) {
        const BlockFloats difference = hn::Sub(load_block(row), splat_block(query[j]));
        sum = hn::MulAdd(difference, difference, sum);
      }
      best = hn::IfThenElse(hn::RebindMask(ints, hn::Lt(sum, least)), index, best);
      least = hn::Min(least, sum);
      index = hn::Add(index, hn::Set(ints, kBlockLanes));
    }
  }
  const BlockFloats winner = hn::MinOfLanes(BlockTag(), least);
  std::array<std::int32_t, 8> nodes{};
  hn::StoreU(best, ints, nodes.data());
  return {nodes[std::countr_zero(bits_of<BlockTag>(hn::Eq(least, winner))) & 7], std::sqrt(hn::GetLane(winner))};
}
}  // namespace
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clearway::detail {
HWY_EXPORT(nearest_in_blocks);

namespace {
constexpr float kNowhere = 1e15F;  // Where unused and cut nodes are.
}

Tree::Tree(std::vector<double> weights, const double* origin)
    : weights_(std::move(weights)), origin_(origin, origin + weights_.size()), query_(weights_.size()) {
  constexpr std::size_t kUsual = 64;
  nodes_.reserve(kUsual);
  configs_.reserve(kUsual * weights_.size());
  lanes_.reserve(kUsual * weights_.size());
}

int Tree::add(const double* q, const Node& node) {
  const int index = size();
  if (index % 8 == 0) lanes_.resize(lanes_.size() + 8 * weights_.size(), kNowhere);
  for (std::size_t j = 0; j < weights_.size(); ++j)
    coordinate(index, j) = static_cast<float>(weights_[j] * (q[j] - origin_[j]));
  configs_.insert(configs_.end(), q, q + weights_.size());
  nodes_.push_back(node);
  return index;
}

void Tree::cut(int node) {
  for (int i = node; i < size(); ++i) {
    if (i != node && (nodes_[i].parent < 0 || !nodes_[nodes_[i].parent].cut)) continue;
    nodes_[i].cut = true;
    coordinate(i, 0) = kNowhere;
  }
}

void Tree::clear() {
  nodes_.clear();
  configs_.clear();
  lanes_.clear();
}

Tree::Nearest Tree::nearest(const double* q) {
  for (std::size_t j = 0; j < weights_.size(); ++j) query_[j] = static_cast<float>(weights_[j] * (q[j] - origin_[j]));
  return HWY_DYNAMIC_DISPATCH(nearest_in_blocks)(lanes_.data(), (size() + 7) / 8, static_cast<int>(weights_.size()),
                                                 query_.data());
}
}  // namespace clearway::detail
#endif
