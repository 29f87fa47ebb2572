# shellcheck shell=bash disable=SC2034,SC2154  # Its variables are shared with submit.sh.

launcher=$(find_tool hadoop HADOOP_HOME)

engine_classpath() { "$launcher" classpath || fail "$launcher classpath fails"; }

# make_command JAR ARCHIVE DRIVER-ARGUMENT...
make_command() {
  local setting
  command=("$launcher" jar "$1" szl.HadoopJob -D mapreduce.job.name=szl)
  for setting in "${settings[@]}"; do command+=(-D "$setting"); done
  command+=(-archives "$2" "${@:3}")
}
