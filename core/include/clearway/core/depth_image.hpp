#pragma once
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "clearway/core/pose.hpp"
#include "clearway/core/shape.hpp"

namespace clearway {
/// Immutable depths along a camera's axis, row by row from the top left. Copies share them.
///
/// `scale` is the metres for a unit of a pixel. The constructors throw InputError if the size is not that of the pixels
/// or is above 20,000,000, if the scale is not above 0, or if there is none and most pixels seem to be in another unit.
class DepthImage {
 public:
  /// Millimetres, unless there is a `scale`. 0 and 65535 are no reading.
  DepthImage(std::size_t width, std::size_t height, std::span<const std::uint16_t> pixels,
             std::optional<double> scale = {});
  /// Metres, unless there is a `scale`. 0, NaN, a negative number and anything beyond 100 km are no reading.
  DepthImage(std::size_t width, std::size_t height, std::span<const float> pixels, std::optional<double> scale = {});

  [[nodiscard]] std::size_t width() const { return width_; }
  [[nodiscard]] std::size_t height() const { return metres_->size() / width_; }
  /// 0 where there is no reading.
  [[nodiscard]] const std::vector<float>& metres() const { return *metres_; }

 private:
  std::size_t width_;
  std::shared_ptr<const std::vector<float>> metres_;
};

/// A pinhole camera (C) with no distortion. Its z is forwards, x to the right of the image and y down it.
/// The pixel in column u and row v, at depth z, is the point ((u - cx) z / fx, (v - cy) z / fy, z).
struct DepthCamera {
  double fx = 0;  ///< These four are in pixels.
  double fy = 0;
  double cx = 0;
  double cy = 0;
  Pose X_WC = Pose::Identity();
  double min_depth = 0;  ///< Metres. A reading outside these two makes no point.
  double max_depth = std::numeric_limits<double>::infinity();
};

/// The point in the camera's frame of each pixel that has a reading in range, in the image's order.
/// @throws InputError if the camera is not valid, or cannot be that of this image.
[[nodiscard]] std::vector<Eigen::Vector3d> depth_points(const DepthImage& image, const DepthCamera& camera);
}  // namespace clearway
