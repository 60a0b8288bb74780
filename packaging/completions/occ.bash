# Completion of occ and ocl-engine for bash. The words come from the programs' own --help.
# shellcheck shell=bash

_ocl_offer() {
    local word
    for word; do
        [[ $word != "${COMP_WORDS[COMP_CWORD]}"* ]] || COMPREPLY+=("$word")
    done
}

# Offers options, or the value of the one before the cursor. Fails if it is time for neither.
_ocl_options() {
    local help=$1 current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} words
    case $previous in
    --format) words=$(sed -n 's/^ *--format .*: //p' <<<"$help") ;;
    --target) words="engine openclaw" ;;
    --log-format) words="text json" ;;
    *)
        [[ $current == -* ]] || return 1
        words=$(grep -oE -- '^ +(-[a-z], )?--[a-z-]+(, --[a-z-]+)?' <<<"$help" | grep -oE -- '--[a-z-]+')
        ;;
    esac
    # shellcheck disable=SC2086 # one word each
    _ocl_offer $words
}

_ocl_files() {
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "${COMP_WORDS[COMP_CWORD]}")
}

# shellcheck disable=SC2046,SC2086 # one word each
_occ() {
    local program=${1/#\~/$HOME} command=compile commands
    COMPREPLY=()
    commands=$("$program" --help 2>/dev/null | sed -n 's/^  occ \([a-z][a-z]*\) .*/\1/p' | tr '\n' ' ')
    [[ $COMP_CWORD -eq 1 || " $commands" != *" ${COMP_WORDS[1]} "* ]] || command=${COMP_WORDS[1]}
    if _ocl_options "$("$program" "$command" --help 2>/dev/null)"; then
        [[ $COMP_CWORD -gt 1 ]] || _ocl_offer --version
    elif [[ $command == explain ]]; then
        _ocl_offer $("$program" explain 2>/dev/null | sed -n 's/^\([a-z][a-z-]*\)  *.*/\1/p')
    else
        [[ $COMP_CWORD -gt 1 ]] || _ocl_offer $commands
        _ocl_files
    fi
}

# shellcheck disable=SC2046 # one word each
_ocl_engine() {
    local help commands
    COMPREPLY=()
    help=$("${1/#\~/$HOME}" --help 2>/dev/null)
    _ocl_options "$help" && return
    commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]\)/\1/p' <<<"$help" | sed 's/  .*//')
    if [[ $COMP_CWORD -eq 1 ]]; then
        _ocl_offer $(cut -d ' ' -f 1 <<<"$commands" | uniq)
    elif [[ $COMP_CWORD -eq 2 ]]; then
        _ocl_offer $(awk -v first="${COMP_WORDS[1]}" '$1 == first && $2 ~ /^[a-z]+$/ { print $2 }' <<<"$commands")
        [[ ${#COMPREPLY[@]} -eq 0 ]] || return 0
    fi
    _ocl_files
}

complete -F _occ occ
complete -F _ocl_engine ocl-engine
