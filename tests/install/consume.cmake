# Installs BUILD under SCRATCH, moves the installed copy, and uses it as a user would.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${folder}" OUTPUT_VARIABLE output ERROR_VARIABLE output
    RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${ARGN}\nended with ${status}:\n${output}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect pattern)
  if(NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "expected '${pattern}' in:\n${output}")
  endif()
endfunction()

set(folder "${SCRATCH}")
file(REMOVE_RECURSE "${SCRATCH}")
file(MAKE_DIRECTORY "${SCRATCH}")
run("${CMAKE_COMMAND}" --install "${BUILD}" --prefix first)
file(RENAME "${SCRATCH}/first" "${SCRATCH}/prefix")

run("${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}/consumer" -B consumer -G "${GENERATOR}"
  "-DCMAKE_PREFIX_PATH=${SCRATCH}/prefix" "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}")
run("${CMAKE_COMMAND}" --build consumer)

set(folder "${SCRATCH}/prefix/${DATADIR}/clearway/examples")
run("${SCRATCH}/consumer/consumer")
expect("a proved motion of [0-9.]+ s")
run("${SCRATCH}/prefix/${BINDIR}/clearway" plan pillar.json)
expect("\"status\": ?\"success\"")
