#include "export/src/mcap_writer.hpp"

#include <array>

#include "export/src/bytes.hpp"

namespace clearway::detail {
namespace {
constexpr std::string_view kMagic = "\x89MCAP0\r\n";
constexpr std::size_t kChunkBytes = std::size_t{1} << 20U;

enum Opcode : std::uint8_t {
  kHeader = 0x01,
  kFooter = 0x02,
  kSchema = 0x03,
  kChannel = 0x04,
  kMessage = 0x05,
  kChunk = 0x06,
  kMessageIndex = 0x07,
  kChunkIndex = 0x08,
  kStatistics = 0x0b,
  kSummaryOffset = 0x0e,
  kDataEnd = 0x0f,
};

std::uint32_t crc32(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t i = 0; i < table.size(); ++i) {
      table[i] = i;
      for (int bit = 0; bit < 8; ++bit) table[i] = (table[i] >> 1U) ^ ((table[i] & 1U) != 0 ? 0xedb88320U : 0);
    }
    return table;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : bytes) crc = kTable[(crc ^ static_cast<unsigned char>(byte)) & 0xffU] ^ (crc >> 8U);
  return ~crc;
}

/// The fields of a record. A string, an array and a map each begin with a 32-bit count of bytes.
class Fields {
 public:
  Fields& u8(std::uint8_t value) { return number(value); }
  Fields& u16(std::uint16_t value) { return number(value); }
  Fields& u32(std::uint32_t value) { return number(value); }
  Fields& u64(std::uint64_t value) { return number(value); }
  Fields& sized(std::string_view bytes) { return u32(bytes.size()).raw(bytes); }
  Fields& raw(std::string_view bytes) {
    bytes_ += bytes;
    return *this;
  }

  [[nodiscard]] const std::string& bytes() const { return bytes_; }
  [[nodiscard]] std::string record(Opcode opcode) const {
    return Fields().u8(opcode).u64(bytes_.size()).raw(bytes_).bytes();
  }

 private:
  template <class Number>
  Fields& number(Number value) {
    append_bytes(bytes_, value);
    return *this;
  }

  std::string bytes_;
};
}  // namespace

McapWriter::McapWriter() : file_(kMagic) { file_ += Fields().sized("ros2").sized("clearway").record(kHeader); }

std::uint16_t McapWriter::add_channel(std::string_view topic, std::string_view type, std::string_view definition) {
  const auto id = static_cast<std::uint16_t>(counts_.size() + 1);  // Of its schema too, for which 0 means none.
  counts_[id] = 0;
  const std::string schema = Fields().u16(id).sized(type).sized("ros2msg").sized(definition).record(kSchema);
  const std::string metadata = Fields().sized("offered_qos_profiles").sized("").bytes();
  const std::string channel = Fields().u16(id).u16(id).sized(topic).sized("cdr").sized(metadata).record(kChannel);
  schemas_ += schema;
  channels_ += channel;
  chunk_ += schema + channel;
  return id;
}

void McapWriter::add_message(std::uint16_t channel, std::uint64_t time, std::string_view cdr) {
  if (chunk_.size() >= kChunkBytes) close_chunk();
  if (message_indexes_.empty()) chunk_first_time_ = time;
  if (chunk_count_ == 0) first_time_ = chunk_first_time_;
  last_time_ = time;
  message_indexes_[channel] += Fields().u64(time).u64(chunk_.size()).bytes();
  chunk_ += Fields().u16(channel).u32(counts_.at(channel)++).u64(time).u64(time).raw(cdr).record(kMessage);
}

void McapWriter::close_chunk() {
  const std::string times = Fields().u64(chunk_first_time_).u64(last_time_).bytes();
  const std::size_t size = chunk_.size();
  const std::size_t start = file_.size();
  file_ += Fields().raw(times).u64(size).u32(crc32(chunk_)).sized("").u64(size).raw(chunk_).record(kChunk);
  const std::size_t end = file_.size();
  Fields offsets;
  for (const auto& [channel, entries] : message_indexes_) {
    offsets.u16(channel).u64(file_.size());
    file_ += Fields().u16(channel).sized(entries).record(kMessageIndex);
  }
  Fields index;
  index.raw(times).u64(start).u64(end - start).sized(offsets.bytes()).u64(file_.size() - end);
  chunk_indexes_ += index.sized("").u64(size).u64(size).record(kChunkIndex);
  ++chunk_count_;
  chunk_.clear();
  message_indexes_.clear();
}

std::string McapWriter::finish() && {
  close_chunk();
  file_ += Fields().u32(crc32(file_)).record(kDataEnd);

  std::uint64_t messages = 0;
  Fields counts;
  for (const auto& [channel, count] : counts_) {
    counts.u16(channel).u64(count);
    messages += count;
  }
  Fields statistics;
  statistics.u64(messages).u16(counts_.size()).u32(counts_.size()).u32(0).u32(0).u32(chunk_count_);
  statistics.u64(first_time_).u64(last_time_).sized(counts.bytes());

  const std::size_t summary_start = file_.size();
  std::string offsets;
  const auto add_group = [&](Opcode opcode, const std::string& records) {
    offsets += Fields().u8(opcode).u64(file_.size()).u64(records.size()).record(kSummaryOffset);
    file_ += records;
  };
  add_group(kSchema, schemas_);
  add_group(kChannel, channels_);
  add_group(kStatistics, statistics.record(kStatistics));
  add_group(kChunkIndex, chunk_indexes_);
  const std::size_t offsets_start = file_.size();
  file_ += offsets + Fields().u64(summary_start).u64(offsets_start).u32(0).record(kFooter);
  // The footer's last field is the checksum of the summary up to there.
  file_.resize(file_.size() - sizeof(std::uint32_t));
  append_bytes(file_, crc32(std::string_view(file_).substr(summary_start)));
  return std::move(file_ += kMagic);
}
}  // namespace clearway::detail
