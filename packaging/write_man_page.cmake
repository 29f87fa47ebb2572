# Writes szl.1 in the current folder. The commands and flags come from szl's own help.
execute_process(COMMAND ${SZL} --help OUTPUT_VARIABLE HELP COMMAND_ERROR_IS_FATAL ANY)

# Of each command, the paragraphs that no help before it has.
foreach(commands "query" "merge and dump" "dump" "spark and hadoop")
  string(REGEX MATCH "^[a-z]+" command "${commands}")
  execute_process(COMMAND ${SZL} help ${command} OUTPUT_VARIABLE own COMMAND_ERROR_IS_FATAL ANY)
  string(APPEND HELP "\n\nFor szl ${commands}:\n")
  string(APPEND own "\n")
  string(FIND "${own}" "\n\n" end)
  while(NOT end EQUAL -1)
    string(SUBSTRING "${own}" 0 ${end} paragraph)
    string(FIND "${HELP}" "${paragraph}" known)
    if(known EQUAL -1 AND NOT paragraph MATCHES "^(Usage|Running):")
      string(APPEND HELP "\n${paragraph}\n")
    endif()
    math(EXPR end "${end} + 2")
    string(SUBSTRING "${own}" ${end} -1 own)
    string(FIND "${own}" "\n\n" end)
  endwhile()
endforeach()

string(REPLACE "-" "\\-" HELP "${HELP}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/szl.1.in szl.1 @ONLY)
