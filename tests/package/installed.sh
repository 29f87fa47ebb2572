#!/usr/bin/env bash
# installed.sh BUILD: installs that build in a scratch folder, moves it, and uses it there.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/first" > /dev/null
mv "$scratch/first" "$scratch/moved"
"$(dirname "$0")/examples.sh" "$scratch/moved"

cd "$scratch/moved"
for word in ignore_undefs 'extract PATTERN' 'since=' reducers; do grep -q "$word" share/man/man1/szl.1; done
# shellcheck source=packaging/completion.bash
source share/bash-completion/completions/szl
# completes CHOICES WORD...
completes() {
  COMP_WORDS=(szl "${@:2}") COMP_CWORD=$(($# - 1))
  _szl bin/szl
  [[ ${COMPREPLY[*]} == "$1" ]]
}
completes --ignore_undefs run --ignore_
completes --since query --si
completes 'new counted' run --assume =
completes lines query --output_format = l
completes journald query --format = jo
completes describe help desc

# The editors know every keyword.
while read -r keyword; do
  grep -qw "$keyword" share/vim/vimfiles/syntax/szl.vim
  grep -q "\"$keyword\"" share/emacs/site-lisp/szl-mode.el
done < <(sed -n 's/^SZL_KEYWORD(.*"\(.*\)")/\1/p' "$OLDPWD/src/syntax/tokens.def")
