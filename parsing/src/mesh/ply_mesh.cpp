// The faces and triangle strips of a PLY file.
#include "clearway/core/internal/text.hpp"
#include "clearway/parsing/internal/read_file.hpp"
#include "parsing/src/mesh/triangle_soup.hpp"
#include "parsing/src/ply/ply.hpp"

namespace clearway::detail {
namespace {
/// Removes a list from lists that each begin with their length.
std::span<const double> take_list(std::span<const double>& lists) {
  const auto list = lists.subspan(1, static_cast<std::size_t>(lists[0]));
  lists = lists.subspan(1 + list.size());
  return list;
}
}  // namespace

void read_ply_mesh(std::string bytes, TriangleSoup& soup) {
  const std::string_view header = std::string_view(bytes).substr(0, bytes.find("end_header"));
  const bool is_binary =
      header.find("binary_") != std::string_view::npos && header.find("format ascii") == std::string_view::npos;
  if (!is_binary) bytes = normalize_lines(std::move(bytes), soup.file);
  PlyData ply = read_ply(bytes, soup.file, PlyUse::kMesh);
  if (!ply.has_faces) soup.refuse("the mesh has no triangles; give a point cloud as 'points', not as a 'mesh'");
  const auto count = static_cast<double>(ply.vertices.size());
  soup.vertices = std::move(ply.vertices);
  soup.single_precision = ply.single_precision;
  const auto checked = [&](double index) {
    if (index >= 0 && index < count && index == std::floor(index)) return static_cast<std::uint32_t>(index);
    soup.refuse("the file is damaged: a face uses vertex " + number(index, 10) + ", but there are " +
                number(count, 10) + ", counted from 0");
  };
  std::vector<std::uint32_t> corners;
  for (std::span<const double> faces = ply.faces; !faces.empty(); corners.clear()) {
    for (const double index : take_list(faces)) corners.push_back(checked(index));
    soup.add_polygon(corners);
  }
  for (std::span<const double> strips = ply.strips; !strips.empty(); corners.clear()) {
    for (const double index : take_list(strips)) {
      if (index == -1) {
        corners.clear();
        continue;
      }
      corners.push_back(checked(index));
      const std::size_t size = corners.size();
      if (size < 3) continue;
      // Every other triangle of a strip runs the other way.
      soup.add_polygon(std::array{corners[size - 2 - size % 2], corners[size - 3 + size % 2], corners[size - 1]});
    }
  }
}
}  // namespace clearway::detail
