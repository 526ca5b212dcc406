# shellcheck shell=bash
# Completes jitledger in bash. The program itself says what may come next.

_jitledger() {
    # Bash splits words at = and :, so join what had no space between. `places` leads back.
    local words=() places=() rest=$COMP_LINE i word
    for ((i = 0; i <= COMP_CWORD; i++)); do
        word=${COMP_WORDS[i]}
        if ((i == 0)) || [[ $rest == [[:space:]]* ]]; then
            words+=("$word") places+=("$i")
        else
            words[-1]+=$word
        fi
        rest=${rest#*"$word"}
    done
    # Bash replaces only $2, the part of the word between the last such sign and the cursor.
    local before=${words[-1]%"$word"}
    [[ $word == [=:] ]] && before+=$word
    words[-1]=$before$2

    local kind value
    COMPREPLY=()
    while IFS=$' \t' read -r kind value _; do
        case $kind in
        word) COMPREPLY+=("${value#"$before"}") ;;
        files) compopt -o default ;;
        folders) compopt -o dirnames ;;
        command)
            if declare -F _command_offset >/dev/null; then
                _command_offset "${places[value]}"
            elif ((value == ${#words[@]} - 1)); then
                compopt -o default
                mapfile -t COMPREPLY < <(compgen -c -- "$2")
            else
                compopt -o default
            fi
            ;;
        esac
    done < <("${1/#\~\//$HOME/}" completion --words "${words[@]:1}" 2>/dev/null)
    if [[ ${COMPREPLY[0]-} == *= ]]; then
        compopt -o nospace
    fi
}

complete -F _jitledger jitledger
