# shellcheck shell=bash
# Bash completion for starcell. Commands, options and keys come from the program's own help.

_starcell() {
    local program=${1/#\~/$HOME} word=$2 previous=$3 words
    COMPREPLY=()
    if [[ $previous == --set ]]; then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z_.]*\) = .*/\1=/p')
        compopt -o nospace 2>/dev/null
    elif [[ $word == -* ]]; then
        words=$("$program" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
    elif ((COMP_CWORD == 1)); then
        words=$("$program" --help 2>/dev/null | sed -n 's/^  starcell \[\{0,1\}\([a-z]\{1,\}\).*/\1/p')
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$word")
    fi
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "${words:-}" -- "$word")
}

complete -o default -F _starcell starcell
