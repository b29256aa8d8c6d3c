#!/bin/bash
# Writes the man page, the completions and the schema from what the program itself prints.
#
#     describe.sh NOISEGATE MAN BASH ZSH SCHEMA
set -euo pipefail
shopt -s inherit_errexit

noisegate=$1
overview=$("$noisegate" --help)
commands=$(sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$overview")

# One line an option: its name, its argument and its help, with tabs between.
options() {
    "$noisegate" "$1" --help |
        sed -nE '/^Example/q; s/^  (-., )?(--[a-z-]+)(=([^ ]+))? +(.*)/\2\t\4\t\5/p'
}

roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/…/.../g' -e "s/'/\\\\(aq/g" -e 's/^\./\\\&./'
}

man_command() {
    local help
    help=$("$noisegate" "$1" --help | roff)
    printf '.SS %s\n' "$(sed -n '2s/^ *//p' <<<"$help")"
    sed -n '4,/^$/{/./p}' <<<"$help"
    options "$1" | roff |
        awk -F '\t' '!/^\\-\\-help/ { printf ".TP\n\\fB%s\\fP \\fI%s\\fP\n%s\n", $1, $2, $3 }'
    printf '.PP\n.EX\n%s\n.EE\n' "$(sed -n '/^Example/,$p' <<<"$help")"
}

man_page() {
    cat <<END
.TH NOISEGATE 1 "" "$("$noisegate" --version)"
.SH NAME
$(sed -n '1s/: / - /p' <<<"$overview" | roff)
.SH SYNOPSIS
.B noisegate
\fICOMMAND\fP [\fIOPTION\fP...]
.SH COMMANDS
$(for command in $commands; do man_command "$command"; done)
.SH EXIT STATUS
.IP 0
Nothing regressed outside the noise.
.IP 1
A gated metric is worse.
.IP 2
Could not measure.
.IP 3
The comparison cannot be trusted.
.IP 4
Inconclusive, with \fBon_inconclusive: fail\fP.
.SH SEE ALSO
The manual is in \fIshare/doc/noisegate\fP, under the prefix of this installation.
END
}

bash_completion() {
    cat <<END
_noisegate() {
    local word=\${COMP_WORDS[COMP_CWORD]} words=
    case \$COMP_CWORD:\${COMP_WORDS[1]}:\$word in
    1:*) words='${commands//$'\n'/ } --help --version' ;;
$(for command in $commands; do
        echo "    *:$command:-*) words='$(options "$command" | cut -f1 | paste -sd " ")' ;;"
    done)
    esac
    mapfile -t COMPREPLY < <(compgen -W "\$words" -- "\$word")
}
complete -o default -F _noisegate noisegate
END
}

zsh_completion() {
    cat <<END
#compdef noisegate
case \$CURRENT:\$words[2]:\$PREFIX in
2:*) compadd -- ${commands//$'\n'/ } --help --version ;;
$(for command in $commands; do
        echo "*:$command:-*) compadd -- $(options "$command" | cut -f1 | paste -sd " ") ;;"
    done)
*) _files ;;
esac
END
}

for output in "${@:2}"; do
    mkdir -p "${output%/*}"
done
man_page >"$2"
bash_completion >"$3"
zsh_completion >"$4"
"$noisegate" schema >"$5"
