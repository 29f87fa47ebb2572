autocmd BufNewFile,BufRead *.szl setfiletype szl
