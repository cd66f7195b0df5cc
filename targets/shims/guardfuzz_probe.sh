# shellcheck shell=bash
# Records which commands of a bash hook run. See targets/coverage/probe.hpp for the format.
exec 197>>"$GUARDFUZZ_TRACE"
BASH_XTRACEFD=197
PS4=$'+${BASH_SOURCE-}\t$LINENO\t'
set -x
