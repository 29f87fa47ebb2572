" Highlighting for Sawzall.
if exists('b:current_syntax')
  finish
endif

syntax keyword szlKeyword all and array break case continue default do each else emit file for
syntax keyword szlKeyword format function if include map not of or parsedmessage proc proto rest
syntax keyword szlKeyword return skip some static submatch switch table type weight when while
syntax match szlKeyword "\<finally\ze\s*{"
syntax match szlKeyword "\w\s\+\zsin\ze\s\+\w"
syntax match szlFunction "\<\h\w*\ze("
syntax match szlKeyword "\%(\w\s\+\)\@<=from\ze\s*[\"`]"
" An aggregate of a group table, as in `n: count of bool` or `ms: percentile(99) of int`.
syntax match szlKind "\<\h\w*\ze\%(([^()]*)\)\=\s\+of\>"
syntax match szlKind "\%(\<table\s\+\)\@<=\w\+"
syntax keyword szlType bool bytes duration fingerprint float int number optional string time uint
syntax keyword szlType verbatim
syntax keyword szlConstant true false absent input input_key input_file stdout stderr output
syntax match szlNumber "\<\d[[:alnum:].]*"
syntax match szlCharacter "'\([^'\\]\|\\.[^']*\)'"
syntax region szlString start=+[BXT]\="+ skip=+\\.+ end=+"+ oneline
syntax region szlString start=+B\=`+ end=+`+ oneline
syntax match szlComment "#.*" contains=@Spell

highlight default link szlKeyword Keyword
highlight default link szlKind Structure
highlight default link szlFunction Function
highlight default link szlType Type
highlight default link szlConstant Constant
highlight default link szlNumber Number
highlight default link szlCharacter Character
highlight default link szlString String
highlight default link szlComment Comment

let b:current_syntax = 'szl'
