// The shell program that runs a sandbox's commands. Its text is fixed: commands reach it as data.
import { CLOSE_INHERITED } from "./bubblewrap.ts";

/**
 * Arguments: the mark that ends each answer, KiB of memory, processes (empty without a sandbox), and a flag for tar.
 * It unpacks the archive on descriptor 3, then takes commands from standard input: a count, and that many
 * words, each ended by NUL. It answers with the command's output, the mark, and a status of three digits.
 * Meanwhile descriptor 4 takes a path, a first byte and a count, and answers with that part of the file and the mark.
 * A project's own command, which has no flag for tar, gets a sandbox without that reader.
 */
export const DRIVER = String.raw`
${CLOSE_INHERITED}
mark=$1 root=$PWD
export HOME=$root TMPDIR=$root
serve_reads() {
  trap '' PIPE
  while IFS= read -r -d '' -u 4 path && read -r -d '' -u 4 first && read -r -d '' -u 4 count; do
    [ -f "$path" ] && [ ! -L "$path" ] && tail -c "+$first" <"$path" | head -c "$count"
    printf '%s' "$mark"
  done >&4
}
if [ -z "$3" ]; then
  # No sandbox ends with the runner here, so a watcher cleans up once descriptor 4 closes.
  (
    trap '' TERM
    serve_reads
    kill -TERM 0
    [ -s command.pid ] && kill -KILL -- "-$(<command.pid)"
    rm -rf -- "$root"
  ) <&- 3<&- >/dev/null 2>&1 &
else
  [ -z "$4" ] || serve_reads <&- 3<&- >/dev/null 2>&1 &
  ulimit -u "$3"
fi
exec 4<&-
ulimit -c 0 -v "$2"
ulimit -s "$(ulimit -H -s)"
# A write past the limit on a file then fails, and the program goes on.
trap '' XFSZ
tar -x $4 --no-same-owner -f - <&3 2>&1
printf '%s%03d' "$mark" $?
exec 3<&-
run_command() {
  cd -- "$1" && ulimit -f "$2" || exit
  shift 2
  timeout -k 1 "$@" 2>&1 &
  echo $! >"$root/command.pid"
  wait $!
  status=$?
  kill -KILL -- "-$!"
  : >"$root/command.pid"
  exit $status
}
set -o pipefail
while read -r -d '' count; do
  mapfile -d '' -n "$count" words
  # A true pipe, which a program can also open as /dev/stdout.
  run_command "${"$"}{words[@]}" </dev/null 2>/dev/null | cat
  printf '%s%03d' "$mark" $?
done
`;
