#!/usr/bin/env bash
# installed.sh BUILD: installs that build in a scratch folder, moves it, and uses it there.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/first" > /dev/null
mv "$scratch/first" "$scratch/moved"
"$(dirname "$0")/examples.sh" "$scratch/moved"

cd "$scratch/moved"
grep -q 'ignore_undefs' share/man/man1/szl.1
# shellcheck source=packaging/completion.bash
source share/bash-completion/completions/szl
COMP_WORDS=(szl run --ignore_) COMP_CWORD=2
_szl bin/szl
[[ ${COMPREPLY[*]} == --ignore_undefs ]]

# The editors know every keyword.
while read -r keyword; do
  grep -qw "$keyword" share/vim/vimfiles/syntax/szl.vim
  grep -q "\"$keyword\"" share/emacs/site-lisp/szl-mode.el
done < <(sed -n 's/^SZL_KEYWORD(.*"\(.*\)")/\1/p' "$OLDPWD/src/syntax/tokens.def")
