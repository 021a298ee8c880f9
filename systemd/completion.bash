# shellcheck shell=bash
# Bash completion for admitd and admitctl. Commands and options come from the programs' --help, and
# paths from the running daemon, so nothing is listed here.

_admitd_complete() {
    local program=$1 word=$2 previous=$3 command='' folder=() help offers i
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == --runtime-dir ]]; then
            [[ ${COMP_WORDS[++i]} == = ]] && ((i++))
            folder=(--runtime-dir "${COMP_WORDS[i]}")
        elif [[ -z $command && $program == *admitctl ]]; then
            command=${COMP_WORDS[i]}
        fi
    done
    help=$("$program" ${command:+"$command"} --help 2>/dev/null)
    local usage=${help%%$'\n'*}

    # With nothing offered, the shell completes file names.
    if [[ $word == -* ]]; then
        offers=$(sed -nE 's/^ +(-., )?(--[a-z-]+).*/\2/p' <<<"$help")
        [[ $offers ]] || offers='--runtime-dir --help --version'
    elif [[ $previous == -* || $previous == = ]]; then
        offers=''
    elif [[ -z $command ]]; then
        offers=$(sed -nE '/^Commands:/,/^$/s/^  ([a-z]+) .*/\1/p' <<<"$help")
    elif [[ $usage == *PATH* ]]; then
        offers=$("$program" "${folder[@]}" list 2>/dev/null | cut -d ' ' -f 1)
    elif [[ $usage == "Usage: admitctl $command UNIT"* ]]; then
        offers=$("$program" "${folder[@]}" list 2>/dev/null | sed -nE 's|^([^/ ]+)/state .*|\1|p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${offers:-}" -- "$word")
}

complete -o default -F _admitd_complete admitd admitctl
