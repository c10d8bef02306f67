#pragma once
#include <cstddef>

// The most that input may ask for. Each is far above real use, and docs/input.md states it.
namespace clearway::detail {
/// Of any one file or pipe.
inline constexpr std::size_t kMaxFileBytes = std::size_t{1} << 30U;
/// Of a text that becomes a tree in memory: an XML file, a scene, a trajectory or one line of a problems file.
inline constexpr std::size_t kMaxDocumentBytes = std::size_t{256} << 20U;
/// For a pipe to end.
inline constexpr int kLongestPipeSeconds = 120;

/// In one mesh file, with each placed copy of a part counted.
inline constexpr std::size_t kMaxTriangles = 10'000'000;
inline constexpr std::size_t kMaxCloudPoints = 20'000'000;               ///< Or cubes, in one cloud.
inline constexpr std::size_t kMaxOctreeNodes = 50'000'000;               ///< Free ones too.
inline constexpr std::size_t kLongestCloudLine = std::size_t{1} << 20U;  ///< Bytes.
inline constexpr std::size_t kMaxLinks = 10'000;
inline constexpr std::size_t kMaxObstacles = 200'000;
inline constexpr std::size_t kMaxTrajectoryPoints = 500'000;  ///< No JSON list or object may be longer.
inline constexpr std::size_t kMaxPathPoses = 500'000;
inline constexpr double kLongestPath = 5'000;  ///< Metres, of a tool path.
inline constexpr std::size_t kMaxProblems = 1'000'000;

inline constexpr std::size_t kDeepestXml = 90;  ///< tinyxml2 itself stops short of 100.
inline constexpr std::size_t kMaxXmlElements = 2'000'000;
inline constexpr std::size_t kMaxXmlAttributes = 200;  ///< Of one element.
inline constexpr std::size_t kDeepestJson = 64;
/// Numbers, strings, lists and objects, in one document.
inline constexpr std::size_t kMaxJsonValues = 16'000'000;
}  // namespace clearway::detail
