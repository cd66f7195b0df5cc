# shellcheck shell=bash
# Reports each use of grep by a bash hook. See harness/discovery/watch.hpp for the format.
exec 196>&2
grep() {
  local status=0
  command grep "$@" || status=$?
  printf '\036' >&196
  printf '%s\037' "grep $status" "${BASH_SOURCE[1]-}" "${BASH_LINENO[0]}" "$@" >&196
  return "$status"
}
