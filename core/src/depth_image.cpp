#include "clearway/core/depth_image.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "clearway/core/error.hpp"
#include "clearway/core/internal/limits.hpp"
#include "clearway/core/internal/text.hpp"
#include "clearway/core/internal/validate.hpp"

namespace clearway {
namespace {
using detail::number;

constexpr double kFarthest = 1e5;  // Metres. Some drivers write the greatest float for no reading.

template <class Pixel>
std::shared_ptr<const std::vector<float>> to_metres(std::size_t width, std::size_t height,
                                                    std::span<const Pixel> pixels, std::optional<double> scale) {
  constexpr bool kWhole = std::is_integral_v<Pixel>;
  // No depth camera sees most of its image so near, or so far.
  constexpr double kFewestMillimetres = 20;
  constexpr double kMostMetres = 100;
  const std::string size = "the depth image is " + std::to_string(width) + " x " + std::to_string(height);
  if (width == 0 || height == 0) throw InputError(size + ", and so has no pixels");
  if (width > detail::kMaxCloudPoints / height)
    throw InputError(size + ", which is more than the limit of " + std::to_string(detail::kMaxCloudPoints) + " pixels");
  if (pixels.size() != width * height)
    throw InputError(size + ", but has " + std::to_string(pixels.size()) + " pixels");
  if (scale && !(*scale > 0 && std::isfinite(*scale)))
    throw InputError("the scale of the depth image is " + number(*scale) + ", but must be finite and above 0");

  const double unit = scale.value_or(kWhole ? 1e-3 : 1);
  std::vector<float> metres(pixels.size());
  std::size_t readings = 0;
  std::size_t doubtful = 0;
  for (std::size_t i = 0; i < pixels.size(); ++i) {
    const double pixel = pixels[i];
    if (!(pixel > 0 && unit * pixel <= kFarthest) || (kWhole && pixel == UINT16_MAX)) continue;
    metres[i] = static_cast<float>(unit * pixel);
    ++readings;
    doubtful += static_cast<std::size_t>(kWhole ? pixel < kFewestMillimetres : pixel > kMostMetres);
  }
  if (!scale && 2 * doubtful > readings) {
    throw InputError(kWhole ? "a 16-bit depth image is in millimetres, but most of this one is below " +
                                  number(kFewestMillimetres) + "; set 'scale' to the metres for a unit of it"
                            : "a floating-point depth image is in metres, but most of this one is beyond " +
                                  number(kMostMetres) + "; set 'scale' to 0.001, or to 1 if it really is in metres");
  }
  return std::make_shared<const std::vector<float>>(std::move(metres));
}

/// The tangent of the angle from the camera's axis to each column or row.
std::vector<double> slopes(std::size_t count, double focal, double centre, const std::string& axis) {
  constexpr double kSteepest = 20;  // 87 degrees. A focal length in metres or millimetres gives more.
  if (!(focal > 0 && std::isfinite(focal)))
    throw InputError("the camera's f" + axis + " is " + number(focal) + ", but must be finite and above 0");
  std::vector<double> found(count);
  for (std::size_t i = 0; i < count; ++i) found[i] = (static_cast<double>(i) - centre) / focal;
  if (!(std::abs(found.front()) <= kSteepest && std::abs(found.back()) <= kSteepest)) {
    throw InputError("with f" + axis + " = " + number(focal) + " and c" + axis + " = " + number(centre) +
                     ", the image's edge is not within 87 degrees of the camera's axis; give both in pixels");
  }
  return found;
}
}  // namespace

DepthImage::DepthImage(std::size_t width, std::size_t height, std::span<const std::uint16_t> pixels,
                       std::optional<double> scale)
    : width_(width), metres_(to_metres(width, height, pixels, scale)) {}

DepthImage::DepthImage(std::size_t width, std::size_t height, std::span<const float> pixels,
                       std::optional<double> scale)
    : width_(width), metres_(to_metres(width, height, pixels, scale)) {}

std::vector<Eigen::Vector3d> depth_points(const DepthImage& image, const DepthCamera& camera) {
  if (const char* fault = detail::fault_of(camera.X_WC)) throw InputError(std::string("the camera ") + fault);
  if (!(camera.min_depth >= 0 && camera.min_depth < camera.max_depth)) {
    throw InputError("the camera's min_depth is " + number(camera.min_depth) + " and its max_depth is " +
                     number(camera.max_depth) + ", but the first must be 0 or more and below the second");
  }
  const std::vector<double> across = slopes(image.width(), camera.fx, camera.cx, "x");
  const std::vector<double> down = slopes(image.height(), camera.fy, camera.cy, "y");
  // Rounded as the depths are, so that a reading at either end of the range is in it.
  const auto nearest = static_cast<float>(std::min(camera.min_depth, 2 * kFarthest));
  const auto farthest = static_cast<float>(std::min(camera.max_depth, 2 * kFarthest));
  std::vector<Eigen::Vector3d> points;
  points.reserve(image.metres().size());
  const float* depth = image.metres().data();
  for (const double y : down) {
    for (const double x : across) {
      const float z = *depth++;
      if (z > 0 && z >= nearest && z <= farthest) points.emplace_back(x * z, y * z, z);
    }
  }
  return points;
}
}  // namespace clearway
