#compdef jitledger
# Completes jitledger in zsh. The program itself says what may come next.

_jitledger() {
    local program=${(Q)words[1]} line word meaning
    local -a whole unfinished
    for line in ${(f)"$(${program/#\~\//$HOME/} completion --words \
        "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"}; do
        case $line in
        files | folders)
            compset -P 1 '--[^=]##='
            if [[ $line == files ]]; then _files; else _path_files -/; fi
            return
            ;;
        command\ *)
            compset -n $((${line#command } + 1))
            _normal
            return
            ;;
        word\ *)
            word=${${line#word }%%$'\t'*} meaning=${line#*$'\t'}
            if [[ $word == *= ]]; then
                unfinished+=("$word")
            else
                whole+=("$word${meaning:+:$meaning}")
            fi
            ;;
        esac
    done
    _describe jitledger whole -- unfinished -S ''
}

# From a folder in fpath this file is the function's body; otherwise it is being sourced.
if [[ $funcstack[1] == _jitledger ]]; then
    _jitledger "$@"
else
    compdef _jitledger jitledger
fi
