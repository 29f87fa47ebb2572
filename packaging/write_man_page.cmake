# Writes szl.1 in the current folder. The commands and flags come from `szl --help`.
execute_process(COMMAND ${SZL} --help OUTPUT_VARIABLE HELP COMMAND_ERROR_IS_FATAL ANY)
string(REPLACE "-" "\\-" HELP "${HELP}")
configure_file(${CMAKE_CURRENT_LIST_DIR}/szl.1.in szl.1 @ONLY)
