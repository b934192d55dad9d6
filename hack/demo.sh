# shellcheck shell=bash
# Runs the example sweep, with a line of progress whenever it moves.

DEMO_JOB=simulationjob/melt

# Prints the fields of the job's status that are named, separated by commas.
demo_status() {
  in_cluster kubectl get "$DEMO_JOB" --output "jsonpath=$(printf '{.status.%s},' "$@")"
}

follow_demo() {
  local start=$SECONDS status phase total active succeeded saved line shown=
  while true; do
    status=$(demo_status phase runs.{total,active,succeeded} memory.savedPercent)
    IFS=, read -r phase total active succeeded saved _ <<<"$status"
    line="${succeeded:-0} of ${total:-?} runs done, ${active:-0} running${saved:+, $saved% of memory saved so far}"
    [ "$line" = "$shown" ] || printf '%4d s  %s\n' $((SECONDS - start)) "$line" >&2
    shown=$line
    [ "$phase" != Succeeded ] || return 0
    if [ "$phase" = Failed ] || ((SECONDS - start > 900)); then
      in_cluster kubectl describe "$DEMO_JOB" >&2
      fail "the sweep did not succeed"
    fi
    sleep 3
  done
}

demo() {
  local status template held used saved
  use_throwaway_cluster
  in_cluster kubectl apply --filename "$ROOT/examples/lammps-sweep.yaml"
  follow_demo
  in_cluster "$SIMSIZE" runs "${DEMO_JOB#*/}"
  status=$(demo_status memory.{templateGiBHours,heldGiBHours,usedGiBHours,savedPercent})
  IFS=, read -r template held used saved _ <<<"$status"
  cat <<TEXT

Memory, in GiB-hours
  at the template's size  $template
  as simsize sized it     $held
  really used             $used
simsize saved $saved% of the memory that the template asks for.
TEXT
}
