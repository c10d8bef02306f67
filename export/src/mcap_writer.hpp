#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <string_view>

namespace clearway::detail {
/// Writes an MCAP file with the profile "ros2": uncompressed chunks with checksums, indexes and a summary.
class McapWriter {
 public:
  McapWriter();

  /// Returns the channel's id. `definition` is the text of the message type, with those that it uses.
  std::uint16_t add_channel(std::string_view topic, std::string_view type, std::string_view definition);
  /// Times are in nanoseconds, and must not decrease.
  void add_message(std::uint16_t channel, std::uint64_t time, std::string_view cdr);
  [[nodiscard]] std::size_t size() const { return file_.size() + chunk_.size(); }
  [[nodiscard]] std::string finish() &&;

 private:
  void close_chunk();

  std::string file_;
  std::string schemas_;  // These three are records, for the summary.
  std::string channels_;
  std::string chunk_indexes_;
  std::map<std::uint16_t, std::uint64_t> counts_;  // Of messages, by channel.
  std::uint32_t chunk_count_ = 0;
  std::uint64_t first_time_ = 0;
  std::uint64_t last_time_ = 0;

  std::string chunk_;
  std::uint64_t chunk_first_time_ = 0;
  std::map<std::uint16_t, std::string> message_indexes_;  // Of the open chunk, by channel.
};
}  // namespace clearway::detail
