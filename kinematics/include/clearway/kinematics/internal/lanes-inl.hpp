// Vectors and poses with one configuration in each SIMD lane, and FK on them. Compiled once for each instruction set.
#if defined(CLEARWAY_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CLEARWAY_LANES_INL
#undef CLEARWAY_LANES_INL
#else
#define CLEARWAY_LANES_INL
#endif

#include <hwy/highway.h>

#include "clearway/kinematics/internal/batch.hpp"
#include "clearway/kinematics/internal/frame_tree.hpp"

HWY_BEFORE_NAMESPACE();
namespace clearway::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, kMaxBatch>;
using Floats = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
constexpr int kLanes = static_cast<int>(hn::MaxLanes(Tag()));  // 1, 4, 8 or 16.
constexpr int kBatch = kLanes > kMinBatch ? kLanes : kMinBatch;

/// For what is stored in blocks of eight on every processor, such as a hull's points or a node's boxes.
using BlockTag = hn::CappedTag<float, 8>;
using BlockFloats = hn::Vec<BlockTag>;
constexpr int kBlockLanes = static_cast<int>(hn::MaxLanes(BlockTag()));
HWY_INLINE BlockFloats splat_block(float value) { return hn::Set(BlockTag(), value); }
HWY_INLINE BlockFloats load_block(const float* from) { return hn::LoadU(BlockTag(), from); }

HWY_INLINE Floats splat(float value) { return hn::Set(Tag(), value); }
HWY_INLINE Floats load(const float* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Floats value, float* to) { hn::StoreU(value, Tag(), to); }
HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Tag(), mask); }
/// Bit i is set if lane i is.
template <class D = Tag>
HWY_INLINE unsigned bits_of(hn::Mask<D> mask) {
  std::array<std::uint8_t, 8> bytes{};
  hn::StoreMaskBits(D(), mask, bytes.data());
  return hn::MaxLanes(D()) > 8 ? bytes[0] | unsigned{bytes[1]} << 8U : bytes[0];
}

struct LaneVec {
  Floats x, y, z;
};
HWY_INLINE LaneVec splat3(const float* v) { return {splat(v[0]), splat(v[1]), splat(v[2])}; }
HWY_INLINE LaneVec sub(const LaneVec& a, const LaneVec& b) {
  return {hn::Sub(a.x, b.x), hn::Sub(a.y, b.y), hn::Sub(a.z, b.z)};
}
HWY_INLINE LaneVec scaled(Floats s, const LaneVec& a) { return {hn::Mul(s, a.x), hn::Mul(s, a.y), hn::Mul(s, a.z)}; }
/// s * a + b.
HWY_INLINE LaneVec mul_add(Floats s, const LaneVec& a, const LaneVec& b) {
  return {hn::MulAdd(s, a.x, b.x), hn::MulAdd(s, a.y, b.y), hn::MulAdd(s, a.z, b.z)};
}
HWY_INLINE Floats lane_dot(const LaneVec& a, const LaneVec& b) {
  return hn::MulAdd(a.x, b.x, hn::MulAdd(a.y, b.y, hn::Mul(a.z, b.z)));
}

/// As `Rigid`: three axes and an origin.
struct LanePose {
  LaneVec x, y, z, p;
};
/// From twelve floats: x, y, z, p.
HWY_INLINE LanePose splat_pose(const float* X) { return {splat3(X), splat3(X + 3), splat3(X + 6), splat3(X + 9)}; }
HWY_INLINE LaneVec rotate(const LanePose& X, const LaneVec& v) {
  return mul_add(v.x, X.x, mul_add(v.y, X.y, scaled(v.z, X.z)));
}
HWY_INLINE LaneVec apply(const LanePose& X, const LaneVec& point) {
  return mul_add(point.x, X.x, mul_add(point.y, X.y, mul_add(point.z, X.z, X.p)));
}
HWY_INLINE LaneVec unrotate(const LanePose& X, const LaneVec& v) {
  return {lane_dot(X.x, v), lane_dot(X.y, v), lane_dot(X.z, v)};
}
HWY_INLINE LaneVec unapply(const LanePose& X, const LaneVec& point) { return unrotate(X, sub(point, X.p)); }

/// Sine and cosine together, which Highway 1.0 lacks. Each errs by less than 3e-7 for angles within 100 radians.
HWY_INLINE void sin_cos(Floats angle, Floats& sine, Floats& cosine) {
  const hn::RebindToSigned<Tag> ints;
  const auto half_turns = hn::NearestInt(hn::Mul(angle, splat(0.318309886F)));
  const Floats k = hn::ConvertTo(Tag(), half_turns);
  // Pi in two parts, the first so short that its multiples are exact. Then Taylor series on [-pi/2, pi/2].
  const Floats r = hn::NegMulAdd(k, splat(9.67653589793e-4F), hn::NegMulAdd(k, splat(3.140625F), angle));
  const Floats r2 = hn::Mul(r, r);
  Floats s = splat(-1.0F / 39916800);
  s = hn::MulAdd(s, r2, splat(1.0F / 362880));
  s = hn::MulAdd(s, r2, splat(-1.0F / 5040));
  s = hn::MulAdd(s, r2, splat(1.0F / 120));
  s = hn::MulAdd(s, r2, splat(-1.0F / 6));
  Floats c = splat(1.0F / 479001600);
  c = hn::MulAdd(c, r2, splat(-1.0F / 3628800));
  c = hn::MulAdd(c, r2, splat(1.0F / 40320));
  c = hn::MulAdd(c, r2, splat(-1.0F / 720));
  c = hn::MulAdd(c, r2, splat(1.0F / 24));
  c = hn::MulAdd(c, r2, splat(-0.5F));
  const Floats sign = hn::BitCast(Tag(), hn::ShiftLeft<31>(hn::And(half_turns, hn::Set(ints, 1))));
  sine = hn::Xor(hn::MulAdd(hn::Mul(s, r2), r, r), sign);
  cosine = hn::Xor(hn::MulAdd(c, r2, splat(1)), sign);
}

/// X_RF of a frame, from X_RP of its parent and its joint's value (with the multiplier already applied).
HWY_INLINE LanePose child_pose(const LanePose& X_RP, const MovingFrame& frame, Floats value) {
  const float* X_PJ = frame.X_PJ_float.data();
  const LaneVec x = rotate(X_RP, splat3(X_PJ));
  const LaneVec y = rotate(X_RP, splat3(X_PJ + 3));
  const LaneVec z = rotate(X_RP, splat3(X_PJ + 6));
  const LaneVec p = apply(X_RP, splat3(X_PJ + 9));
  if (frame.slides) return {x, y, z, mul_add(value, z, p)};
  Floats s;
  Floats c;
  sin_cos(value, s, c);
  return {mul_add(c, x, scaled(s, y)), mul_add(c, y, scaled(hn::Neg(s), x)), z, p};
}
}  // namespace clearway::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
