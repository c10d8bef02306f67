#pragma once

namespace clearway::detail {
/// A batch has a configuration for each lane of the processor's vectors, within these bounds. Narrower vectors take it
/// in parts. Arrays have room for the largest.
constexpr int kMinBatch = 8;
constexpr int kMaxBatch = 16;
}  // namespace clearway::detail
