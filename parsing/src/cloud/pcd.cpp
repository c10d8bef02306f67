// The points of a PCD file, as the Point Cloud Library writes it.
#include <lzf.h>

#include <algorithm>
#include <array>

#include "clearway/core/internal/limits.hpp"
#include "parsing/src/cloud/cloud_file.hpp"

namespace clearway::detail {
namespace {
struct Field {
  std::string name;
  BinaryType type{0, 0};
  std::uint64_t count = 1;

  [[nodiscard]] std::uint64_t bytes() const { return type.size * count; }
};

struct Header {
  std::vector<Field> fields;
  std::optional<std::uint64_t> width;
  std::uint64_t height = 1;
  std::optional<std::uint64_t> points;
};

/// A line with a value for each field.
void read_column(const LineReader& lines, std::vector<Field>& fields) {
  const std::string_view key = lines.word(0);
  if (lines.words().size() != fields.size() + 1) {
    lines.refuse(show_word(key) + " must have a value for each of the " + std::to_string(fields.size()) + " fields");
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (key == "SIZE") fields[i].type.size = lines.count(i + 1);
    if (key == "COUNT") fields[i].count = lines.count(i + 1);
    if (key == "TYPE") fields[i].type.kind = lines.word(i + 1).size() == 1 ? lines.word(i + 1)[0] : '?';
  }
}

/// It records where the sensor was. Files differ on whether the points are in its frame, and PCL leaves them be.
void read_viewpoint(const LineReader& lines, CloudFile& cloud) {
  bool identity = true;
  for (std::size_t i = 1; i <= 7; ++i)
    identity = std::abs(lines.coordinate(lines.word(i))) == (i == 4 ? 1 : 0) && identity;
  if (identity) return;
  const auto list = [&lines](std::initializer_list<std::size_t> words) {
    std::string text;
    for (const std::size_t i : words) text.append(text.empty() ? "[" : ", ").append(lines.word(i));
    return text + "]";
  };
  cloud.warn("its VIEWPOINT is not applied; if the points are in the sensor's frame, give the obstacle the pose xyz " +
             list({1, 2, 3}) + ", quat_xyzw " + list({5, 6, 7, 4}));
}

/// Leaves `lines` at DATA.
Header read_header(LineReader& lines, CloudFile& cloud) {
  Header header;
  while (lines.next()) {
    const std::string_view key = lines.word(0);
    if (key == "DATA") return header;
    if (key == "FIELDS" && header.fields.empty()) {
      for (std::size_t i = 1; i < lines.words().size(); ++i) header.fields.push_back({lower_case(lines.word(i))});
    } else if (key == "SIZE" || key == "TYPE" || key == "COUNT") {
      read_column(lines, header.fields);
    } else if (key == "WIDTH") {
      header.width = lines.count(1);
    } else if (key == "HEIGHT") {
      header.height = lines.count(1);
    } else if (key == "POINTS") {
      header.points = lines.count(1);
    } else if (key == "VIEWPOINT") {
      read_viewpoint(lines, cloud);
    } else if (key != "VERSION" && !key.starts_with('#')) {
      lines.refuse(show_word(key) + " has no place here in a PCD header");
    }
  }
  cloud.refuse("the file is cut short: its header has no 'DATA'");
}

std::uint64_t count_points(const Header& header, const CloudFile& cloud) {
  if (!header.width && !header.points) cloud.refuse("the header has neither 'POINTS' nor 'WIDTH'");
  const std::uint64_t count = header.width ? *header.width * header.height : header.points.value_or(0);
  if (header.points.value_or(count) != count)
    cloud.refuse("the header's 'POINTS' is not its 'WIDTH' times its 'HEIGHT'");
  cloud.require_room(count);
  return count;
}

/// Where x, y and z are among a point's values and bytes, and how many of each it has.
struct Record {
  Record(const std::vector<Field>& fields, const CloudFile& cloud) {
    for (const std::string name : {"x", "y", "z"}) {
      if (std::ranges::count(fields, name, &Field::name) == 1 &&
          std::ranges::find(fields, name, &Field::name)->count == 1)
        continue;
      cloud.refuse("the header must have exactly one field '" + name + "', with a COUNT of 1");
    }
    for (const Field& field : fields) {
      if (field.name == "x" || field.name == "y" || field.name == "z")
        axes.at(field.name[0] - 'x') = {field.type, words, bytes};
      words += field.count;
      bytes += field.bytes();
    }
  }

  struct Axis {
    BinaryType type;
    std::uint64_t word;
    std::uint64_t byte;
  };
  std::array<Axis, 3> axes{};
  std::uint64_t words = 0;
  std::uint64_t bytes = 0;
};

void check_types(const std::vector<Field>& fields, const CloudFile& cloud) {
  std::uint64_t bytes = 0;
  for (const Field& field : fields) {
    const auto [kind, size] = field.type;
    const bool whole = kind == 'I' || kind == 'U';
    if (!((whole || kind == 'F') && (size == 4 || size == 8)) && !(whole && (size == 1 || size == 2))) {
      cloud.refuse("field " + show_word(field.name) +
                   " needs a TYPE and SIZE: F with 4 or 8, or I or U with 1, 2, 4 or 8");
    }
    bytes += field.bytes();
    if (bytes > kMaxFileBytes) cloud.refuse("the header's 'COUNT' makes one point larger than a file may be");
  }
}

[[noreturn]] void refuse_as_short(std::uint64_t done, std::uint64_t count, const CloudFile& cloud) {
  cloud.refuse("the file is cut short: it holds " + std::to_string(done) + " of the " + std::to_string(count) +
               " points that its header counts");
}

[[noreturn]] void refuse_as_long(const CloudFile& cloud) {
  cloud.refuse("the file holds more data than its header counts");
}

void read_text(LineReader& lines, const Record& record, std::uint64_t count, CloudFile& cloud) {
  for (std::uint64_t i = 0; i < count; ++i) {
    if (!lines.next()) refuse_as_short(i, count, cloud);
    if (lines.words().size() != record.words) {
      lines.refuse("the line has " + std::to_string(lines.words().size()) + " values, but the header calls for " +
                   std::to_string(record.words));
    }
    const auto value = [&](int axis) { return lines.coordinate(lines.word(record.axes.at(axis).word)); };
    cloud.add({value(0), value(1), value(2)});
  }
  if (lines.next()) refuse_as_long(cloud);
}

/// @param by_field  The data holds each field of all points in turn, and not each point in turn.
void read_binary(std::string_view data, const Record& record, std::uint64_t count, bool by_field, CloudFile& cloud) {
  if (data.size() < count * record.bytes) refuse_as_short(data.size() / record.bytes, count, cloud);
  if (!is_padding(data.substr(count * record.bytes))) refuse_as_long(cloud);
  cloud.single_precision =
      std::ranges::any_of(record.axes, [](const Record::Axis& axis) { return axis.type.is_single(); });
  cloud.points.reserve(count);
  for (std::uint64_t i = 0; i < count; ++i) {
    const auto value = [&](const Record::Axis& axis) {
      return axis.type.read(&data[by_field ? axis.byte * count + i * axis.type.size : i * record.bytes + axis.byte]);
    };
    cloud.add({value(record.axes[0]), value(record.axes[1]), value(record.axes[2])});
  }
}

void read_compressed(std::string_view data, std::vector<Field> fields, std::uint64_t count, CloudFile& cloud) {
  static constexpr BinaryType kSize{'U', 4};
  constexpr std::uint64_t kBestRatio = 88;  // LZF's: 264 bytes from 3.
  const auto size_at = [&data](std::size_t at) { return static_cast<unsigned>(kSize.read(&data[at])); };
  if (data.size() < 8 || data.size() - 8 < size_at(0)) cloud.refuse("the file is cut short in its compressed data");
  const unsigned packed = size_at(0);
  const unsigned size = size_at(4);
  if (!is_padding(data.substr(std::size_t{8} + packed))) refuse_as_long(cloud);
  // Padding may be named in the header, yet left out of the data.
  if (size != count * Record(fields, cloud).bytes)
    std::erase_if(fields, [](const Field& field) { return field.name == "_"; });
  const Record record(fields, cloud);
  if (size != count * record.bytes || size > kBestRatio * packed) {
    cloud.refuse("the file is damaged: its compressed data is not of the size that its header calls for");
  }
  if (size > kMaxFileBytes) cloud.refuse("the data is larger than 1 GiB when unpacked; crop it or thin it out");
  std::string plain(size, '\0');
  if (size > 0 && lzf_decompress(&data[8], packed, plain.data(), size) != size) {
    cloud.refuse("the file is damaged: its compressed data cannot be unpacked");
  }
  read_binary(plain, record, count, true, cloud);
}
}  // namespace

void read_pcd(std::string_view bytes, CloudFile& cloud) {
  LineReader lines(bytes, cloud.name, kLongestCloudLine);
  const Header header = read_header(lines, cloud);
  const std::uint64_t count = count_points(header, cloud);
  const std::string_view encoding = lines.word(1);
  if (encoding == "ascii") return read_text(lines, Record(header.fields, cloud), count, cloud);
  if (encoding != "binary" && encoding != "binary_compressed")
    lines.refuse("'DATA' must be ascii, binary or binary_compressed");
  check_types(header.fields, cloud);
  if (encoding == "binary") return read_binary(lines.rest(), Record(header.fields, cloud), count, false, cloud);
  read_compressed(lines.rest(), header.fields, count, cloud);
}
}  // namespace clearway::detail
