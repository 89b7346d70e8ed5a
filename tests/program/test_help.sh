#!/usr/bin/env bash
# The manual page and the completion against the program's help.
set -eu
fail() { echo "$*" >&2 && exit 1; }

# shellcheck source=../../tools/shell/completion.sh
. "${srcdir:?}/tools/shell/completion.sh"

# expect COMPLETIONS WORD...
expect() {
    local words=("$STARCELL" "${@:2}")
    COMP_CWORD=$(($# - 1))
    _starcell "$STARCELL" "${words[-1]}" "${words[-2]}" || true
    [[ ${COMPREPLY[*]} == "$1" ]] || fail "\"${*:2}\" is completed by \"${COMPREPLY[*]}\", not by \"$1\""
}

cd "$srcdir/examples"
expect optimize opt
expect "evaluate export" e
expect quickstart.json quick
expect --hessian-product evaluate --hess
expect "grid.nb_grid_pts= grid.domain_lengths=" optimize --set grid.
expect "" homogenize opt

# Without the markup, the page has the words of the help in their order.
words() { tr -s ' ,:\n' '\n' | tr '[:upper:]' '[:lower:]'; }
diff <("$STARCELL" --help | words) <(
    sed -e '1,/^\.SH DESCRIPTION/d; /^\.SH SEE ALSO/,$d' -e 's/^\.[A-Z]*//; s/\\f[BR]//g; s/\\&//g; s/\\-/-/g' \
        "${builddir:?}/starcell.1" | words
) || fail "the manual page differs from the help"
if command -v groff >/dev/null; then
    warnings=$(groff -man -ww -z "$builddir/starcell.1" 2>&1)
    [[ -z $warnings ]] || fail "$warnings"
fi
