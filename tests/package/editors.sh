#!/usr/bin/env bash
# Loads the highlighting in Vim and in Emacs, and checks what each makes of a program.
set -euo pipefail
packaging=$(realpath "$(dirname "$0")/../../packaging")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat > sample.szl << 'SZL'
t: table sum[string] of int;  # it's "open
in := `a\`; finally := "b\"c";
finally { for (k_, v_ in t) emit stdout <- trim(k_); }
{ms: approx_percentile(P) of duration, from: string from "From"}
SZL
cat > expected << 'TEXT'
keyword table
kind sum
type string
keyword of
type int
comment # it's "open
string `a\`
string "b\"c"
keyword finally
keyword for
keyword in
keyword emit
constant stdout
function trim
kind approx_percentile
keyword of
type duration
type string
keyword from
string "From"
TEXT

cat > list.vim << 'VIM'
let runs = []
for row in range(1, line('$'))
  let last = ''
  for column in range(1, len(getline(row)))
    let group = tolower(synIDattr(synID(row, column, 1), 'name')[3:])
    if group != '' && group != last | call add(runs, group . ' ') | endif
    if group != '' | let runs[-1] .= getline(row)[column - 1] | endif
    let last = group
  endfor
endfor
call writefile(runs, 'seen')
VIM
vim -Es -u NONE -i NONE -N --cmd "set runtimepath+=$packaging/vim" \
  -c 'syntax on' -c 'edit sample.szl' -S list.vim -c 'quit!'
diff expected seen

cat > list.el << 'LISP'
(require 'szl-mode)
(find-file "sample.szl")
(setq-local font-lock-comment-delimiter-face 'font-lock-comment-face)
(font-lock-ensure)
(while (not (eobp))
  (let ((face (get-text-property (point) 'face))
        (end (next-single-property-change (point) 'face nil (point-max))))
    (when face (princ (format "%s %s\n" face (string-trim (buffer-substring (point) end)))))
    (goto-char end)))
LISP
emacs --quick --batch --directory "$packaging" --load list.el |
  sed -E 's/^font-lock-([a-z]+)[a-z-]*/\1/; s/^builtin/kind/' | diff expected -
