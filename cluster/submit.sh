#!/usr/bin/env bash
# The second half of `szl spark` and `szl hadoop`, once szl has checked the program: packs the
# bundle, builds the driver, runs the job and prints its result.
#
#   submit.sh spark|hadoop LIST=ITEM...
#
# Each argument adds an item to one of the lists below. The driver is compiled here, against the
# engine's own jars, so it fits any release of the engine and building szl needs no Java.
set -euo pipefail

szl=()      # The binary.
modules=()  # Those of its modules that the tasks are to have.
plugins=()  # Shipped as the sources are, and with their libraries.
sources=()  # Files that the tasks must find under the same relative names.
files=()    # --files: the same, and also by base name in the working folder.
variables=() # Those of this environment that the program reads.
map=()      # szl's arguments in a map task,
reduce=()   # in a reduce task,
dump=()     # and here, for the result.
settings=() # The engine's, each KEY=VALUE.
job=()      # For the driver: see JobOptions.java.
dry_run=()  # Not empty for --dry_run.

here=$(dirname "$0")
engine=$1
for argument in "${@:2}"; do
  declare -n list=${argument%%=*}
  list+=("${argument#*=}")
done

# The tasks and `finally` must agree on when the job started.
export SZL_START_TIME=${SZL_START_TIME:-${EPOCHREALTIME//[.,]/}}

fail() {
  echo "szl: error: $*" >&2
  exit 1
}

# find_tool NAME HOME_VARIABLE prints the path of a program of Spark, Hadoop or the JDK.
find_tool() {
  local home=${!2:-}
  if [[ -z $home ]]; then
    type -P "$1" || fail "szl $engine needs $1: set $2, or put $1 on the PATH"
  elif [[ -x $home/bin/$1 ]]; then
    echo "$home/bin/$1"
  else
    fail "$2 is $home, which has no bin/$1"
  fi
}

# shellcheck source=cluster/bundle.sh
source "$here/bundle.sh"
# Sets `launcher`, and defines engine_classpath and make_command.
# shellcheck source=cluster/spark/engine.sh
source "$here/$engine/engine.sh"

build_driver() {
  local javac jar classpath
  javac=$(find_tool javac JAVA_HOME)
  jar=$(find_tool jar JAVA_HOME)
  classpath=$(engine_classpath)
  mkdir "$work/classes"
  "$javac" -source 8 -target 8 -nowarn -Xlint:-options -proc:none -cp "$classpath" -d "$work/classes" \
    "$here"/{common,"$engine"}/*.java || fail "cannot compile the driver against $launcher's jars"
  "$jar" cf "$work/szl.jar" -C "$work/classes" .
}

# The engine's log is kept only if the job fails. The driver exits with 3 if it has said why.
run_job() {
  local log status=0
  log=$(mktemp --tmpdir "szl-$engine-XXXXXX.log")
  # In the background, so that a signal to this script is acted on at once.
  # In the C locale, Java would pass over the files whose names are not ASCII.
  LC_ALL=C.UTF-8 "${command[@]}" >&2 2> "$log" &
  wait $! || status=$?
  if ((status == 0)); then
    rm "$log"
    return
  fi
  ((status == 3)) || tail -n 15 "$log" >&2
  fail "the job failed; its log is $log"
}

# The result took a whole job to make, so it is kept unless its reader merely went away.
deliver_result() {
  local kept status=0
  "${szl[0]}" "${dump[@]}" "$work/result" || status=$?
  if ((status != 0 && status != 128 + $(kill -l PIPE))); then
    kept=$(mktemp --tmpdir "szl-$engine-XXXXXX.result")
    mv "$work/result" "$kept"
    echo "szl: note: the job's result is kept for szl dump --effects=run in $kept" >&2
  fi
  return $status
}

# A driver that is told to end first stops its job.
clean_up() {
  jobs -pr | xargs -r kill
  wait
  rm -rf "$work"
}

prepare_command() {
  make_command "$work/szl.jar" "$work/szl-bundle.tar#szl-bundle" "${job[@]}" \
    "local_result=$work/result"
}

if ((${#dry_run[@]})); then
  work=$(mktemp --dry-run --tmpdir szl-XXXXXX)
  prepare_command
  printf '%q ' "${command[@]}" | sed 's/ $/\n/'
  exit
fi

work=$(mktemp --directory --tmpdir szl-XXXXXX)
trap clean_up EXIT
make_bundle "$work/bundle"
chmod +x "$work/bundle/bin/loader"
[[ -x $work/bundle/bin/loader ]] ||
  fail "programs cannot run in ${work%/*}, which is mounted noexec; set TMPDIR to another folder"
# A trial on no input finds a missing file or a failing initialiser before the cluster does.
bash "$work/bundle/map" < /dev/null > /dev/null 2> "$work/trial" ||
  { cat "$work/trial" >&2 && fail "the program cannot start on a node, which has only its --files"; }
(cd "$work/bundle" && tar --create --dereference --hard-dereference --file ../szl-bundle.tar -- *)
build_driver
prepare_command
run_job
# There is none here if --output left it on the cluster.
[[ ! -e $work/result ]] || deliver_result
