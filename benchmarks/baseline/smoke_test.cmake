# Runs the baseline on the pillar example, as a problem set of one line.
file(READ "${EXAMPLES}/pillar.json" scene)
string(REPLACE "\n" " " scene "${scene}")
string(REPLACE "\"wren/" "\"${EXAMPLES}/wren/" scene "${scene}")
file(WRITE pillar.jsonl "${scene}\n")
execute_process(COMMAND "${BASELINE}" pillar.jsonl -o pillar.results.jsonl --timeout 120 COMMAND_ERROR_IS_FATAL ANY)

file(READ pillar.results.jsonl result)
string(JSON corners LENGTH "${result}" path)
if(corners LESS 3)
  message(FATAL_ERROR "the path goes straight through the pillar: ${result}")
endif()
