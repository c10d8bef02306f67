#pragma once

// The viewer's page, which CMake puts together from export/viewer/ and three.js.
namespace clearway::detail {
extern const char* const kPageBeforeData;
extern const char* const kPageAfterData;
}  // namespace clearway::detail
