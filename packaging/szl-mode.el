;;; szl-mode.el --- Highlighting for Sawzall  -*- lexical-binding: t -*-

;;; Commentary:
;; Add (require 'szl-mode) to your init file.

;;; Code:

(defconst szl-keywords
  '("all" "and" "array" "break" "case" "continue" "default" "do" "each" "else" "emit" "file"
    "for" "format" "function" "if" "include" "map" "not" "of" "or" "parsedmessage" "proc"
    "proto" "rest" "return" "skip" "some" "static" "submatch" "switch" "table" "type"
    "weight" "when" "while"))

(defconst szl-types '("bool" "bytes" "duration" "fingerprint" "float" "int" "number" "optional"
                      "string" "time" "uint" "verbatim"))

(defconst szl-constants
  '("true" "false" "absent" "input" "input_key" "input_file" "stdout" "stderr" "output"))

(defvar szl-mode-syntax-table
  (let ((table (make-syntax-table)))
    (modify-syntax-entry ?# "<" table)
    (modify-syntax-entry ?\n ">" table)
    (modify-syntax-entry ?' "\"" table)
    (modify-syntax-entry ?` "\"" table)
    (dolist (operator '(?+ ?- ?* ?/ ?% ?& ?| ?< ?> ?= ?$))
      (modify-syntax-entry operator "." table))
    table))

;; Between backquotes, a backslash escapes nothing.
(defconst szl-syntax-propertize
  (syntax-propertize-rules
   ("\\(\\\\\\)`" (1 (when (eq (nth 3 (save-excursion (syntax-ppss (match-beginning 0)))) ?`)
                       (string-to-syntax "."))))))

;;;###autoload
(define-derived-mode szl-mode prog-mode "Sawzall"
  "Major mode for Sawzall programs."
  (setq-local syntax-propertize-function szl-syntax-propertize)
  (setq-local comment-start "# ")
  (setq-local font-lock-defaults
              `(((,(regexp-opt szl-keywords 'symbols) . font-lock-keyword-face)
                 (,(regexp-opt szl-types 'symbols) . font-lock-type-face)
                 (,(regexp-opt szl-constants 'symbols) . font-lock-constant-face)
                 ;; These are keywords only here, and may be names elsewhere.
                 ("\\_<\\(finally\\)\\s-*{" 1 font-lock-keyword-face)
                 ("\\_>\\s-+\\(in\\)\\s-+\\_<" 1 font-lock-keyword-face)
                 ("\\_>\\s-+\\(from\\)\\s-*[\"`]" 1 font-lock-keyword-face)
                 ;; An aggregate of a group table, as in "ms: percentile(99) of int".
                 ("\\_<\\(\\(?:\\sw\\|_\\)+\\)\\(?:([^()]*)\\)?\\s-+of\\_>" 1 font-lock-builtin-face)
                 ("\\_<table\\s-+\\(\\sw+\\)" 1 font-lock-builtin-face)
                 ("\\_<\\(\\(?:\\sw\\|_\\)+\\)(" 1 font-lock-function-name-face)))))

;;;###autoload
(add-to-list 'auto-mode-alist '("\\.szl\\'" . szl-mode))

(provide 'szl-mode)
;;; szl-mode.el ends here
