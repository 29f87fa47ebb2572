# shellcheck shell=bash
# Completes szl's commands, flags and their values, which it learns from `szl --help`, and otherwise file names.

_szl() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} choices=
  # Bash makes a word of the = in --flag=value.
  [[ $before == = ]] && before=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $word == = ]] && word=

  local command=()
  ((COMP_CWORD > 1)) && [[ ${COMP_WORDS[1]} =~ ^[a-z]+$ ]] && command=("${COMP_WORDS[1]}")

  if [[ $before == --output_format ]]; then
    choices=$("$1" --help | sed -nE '/^  --output_format=/ { s/^ *[^ ]+//; s/,| or / /g; p; }')
  elif [[ $before == --format ]]; then
    choices=$("$1" --help | sed -n '/^Formats:/,$ { s/^Formats://; p; }')
  elif [[ $before == --explain ]]; then
    choices=$("$1" --explain=)
  elif [[ $word == -* ]]; then
    choices=$("$1" "${command[@]}" --help | grep -oE -- '--[a-z_]+' | sort -u)
  elif [[ $before =~ ^--[a-z_]+$ ]]; then
    # The help lists a flag's values in lower case, as in --assume=new|counted.
    choices=$("$1" "${command[@]}" --help | sed -nE "s/^  $before=([a-z|]+) .*/\1/p" | tr '|' ' ')
  elif ((COMP_CWORD == 1)) || [[ $before == help ]]; then
    choices="help $("$1" --help | sed -nE 's/^  szl ([a-z]+) .*/\1/p')"
    compopt -o filenames 2> /dev/null || true
    mapfile -t COMPREPLY < <(compgen -W "$choices" -f -- "$word")
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _szl szl
