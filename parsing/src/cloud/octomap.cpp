// The occupied cubes of an OctoMap. The library's readers of whole files print, and all its readers trust their input,
// so the header is read here, and the library is given only nodes that have been checked.
#include <octomap/ColorOcTree.h>
#include <octomap/OcTree.h>

#include <bit>
#include <sstream>
#include <utility>

#include "clearway/core/internal/limits.hpp"
#include "parsing/src/cloud/cloud_file.hpp"

namespace clearway::detail {
namespace {
constexpr int kLevels = 16;

struct Header {
  bool binary = false;  ///< A .bt file, with two bits for a node. In an .ot file each has its odds.
  std::string_view id{};
  std::optional<std::uint64_t> nodes{};
  double resolution = 0;

  [[nodiscard]] bool has_colour() const { return !binary && id == "ColorOcTree"; }
};

/// Leaves `lines` at "data".
Header read_header(LineReader& lines, const CloudFile& cloud) {
  Header header{.binary = lines.rest().starts_with("# Octomap OcTree binary file")};
  while (lines.next()) {
    const std::string_view key = lines.word(0);
    if (key == "data") return header;
    if (key == "id") header.id = lines.word(1);
    if (key == "size") header.nodes = lines.count(1);
    if (key == "res") header.resolution = lines.coordinate(lines.word(1));
  }
  cloud.refuse("the file is cut short: its header has no 'data'");
}

void check_header(const Header& header, const CloudFile& cloud) {
  if (!(header.resolution >= 1e-9 && header.resolution <= 1e7))
    cloud.refuse("the header needs a 'res' from 1e-9 to 1e7");
  if (!header.nodes) cloud.refuse("the header has no 'size'");
  if (header.nodes > kMaxOctreeNodes) {
    cloud.refuse("the map has more than the limit of " + std::to_string(kMaxOctreeNodes) + " nodes; crop it");
  }
  // "1" is the old name of OcTree, and a stamped tree is saved without its stamps.
  if (!header.binary && !header.has_colour() && header.id != "OcTree" && header.id != "1" &&
      header.id != "OcTreeStamped") {
    cloud.refuse("a tree of the type " + show_word(header.id) + " cannot be read; save the map as a .bt file");
  }
}

/// Walks the nodes as the library will, to be sure that they are all there and no deeper than a tree can be.
class NodeCheck {
 public:
  NodeCheck(const Header& header, std::string_view data, const CloudFile& cloud)
      : header_(header), data_(data), cloud_(cloud) {}

  void run() {
    count(0);
    header_.binary ? binary_node(0) : full_node(0);
    if (nodes_ != header_.nodes || !is_padding(data_)) refuse_count();
  }

 private:
  [[noreturn]] void refuse_count() const {
    cloud_.refuse("the file is damaged: its tree is not of the 'size' in its header");
  }

  const char* take(std::size_t size) {
    if (size > data_.size()) cloud_.refuse("the file is cut short: it ends in the middle of its tree");
    return std::exchange(data_, data_.substr(size)).data();
  }

  void count(int level) {
    if (level > kLevels) cloud_.refuse("the file is damaged: its tree is more than 16 levels deep");
    if (++nodes_ > header_.nodes) refuse_count();
  }

  /// Two bits for each child: unknown, free, occupied, or with children of its own.
  void binary_node(int level) {
    auto children = static_cast<unsigned>(BinaryType{'U', 2}.read(take(2)));
    if (children == 0) cloud_.refuse("the file is damaged: an inner node of its tree has no children");
    for (; children != 0; children >>= 2U) {
      if ((children & 3U) != 0) count(level + 1);
      if ((children & 3U) == 3) binary_node(level + 1);
    }
  }

  /// The log-odds, perhaps a colour, and a bit for each child.
  void full_node(int level) {
    if (std::isnan(BinaryType{'F', 4}.read(take(4))))
      cloud_.refuse("the file is damaged: a node's odds are not a number");
    take(header_.has_colour() ? 3 : 0);
    for (int children = std::popcount(static_cast<unsigned char>(*take(1))); children > 0; --children) {
      count(level + 1);
      full_node(level + 1);
    }
  }

  const Header& header_;
  std::string_view data_;
  const CloudFile& cloud_;
  std::uint64_t nodes_ = 0;
};

template <class Tree>
void read_cubes(const Header& header, std::string_view data, CloudFile& cloud) {
  Tree tree(header.resolution);
  std::istringstream in{std::string(data)};
  header.binary ? tree.readBinaryData(in) : tree.readData(in);
  for (auto leaf = tree.begin_leafs(), end = tree.end_leafs(); leaf != end; ++leaf) {
    if (!tree.isNodeOccupied(*leaf)) continue;
    cloud.add({leaf.getX(), leaf.getY(), leaf.getZ()});
    cloud.sides.push_back(leaf.getSize());
  }
}
}  // namespace

void read_octomap(std::string_view bytes, CloudFile& cloud) {
  LineReader lines(bytes, cloud.name, kLongestCloudLine);
  const Header header = read_header(lines, cloud);
  check_header(header, cloud);
  if (header.nodes != 0U || !is_padding(lines.rest())) {
    NodeCheck(header, lines.rest(), cloud).run();
    (header.has_colour() ? read_cubes<octomap::ColorOcTree> : read_cubes<octomap::OcTree>)(header, lines.rest(), cloud);
  }
  if (cloud.points.empty()) cloud.refuse("the map has no occupied cell; leave it out if nothing was seen");
}
}  // namespace clearway::detail
