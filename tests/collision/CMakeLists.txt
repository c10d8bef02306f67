# The brute-force reference is a library so that it is optimized in full: it is where these tests spend their time.
file(GLOB sources CONFIGURE_DEPENDS ../support/reference_*.cpp)
add_library(clearway_reference STATIC ${sources})
clearway_own_code(clearway_reference)
target_link_libraries(clearway_reference PUBLIC clearway_collision PRIVATE fcl)

clearway_test(collision clearway_reference clearway_scenes hwy::hwy Threads::Threads)
