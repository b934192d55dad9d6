# shellcheck shell=bash
# Every check and test, in an order that keeps a small machine busy.

fetch_programs() {
  use_node_programs
  use_browser
  use_promtool
  local image
  for image in busybox prometheus lammps; do cached "${image}_image" >/dev/null; done
}

# The cluster tests mostly wait, so this runs beside them, on what they leave idle.
check_the_rest() {
  chrt --idle --pid 0 $BASHPID
  use_browser
  use_promtool
  # With the examples, dependencies have the features that clippy needs next, and are checked only once.
  cargo check --quiet --locked --lib --bins --examples
  cargo clippy --quiet --locked --all-targets -- --deny warnings
  cargo test --locked --no-fail-fast
  cargo test --locked --test chart --test offline -- --ignored
  check_generated
}

run_tests() {
  local fetching checking cluster_tests failed=
  claim_cgroups
  need_cargo
  use_client_programs
  cd "$ROOT" || return
  say "checking formatting and scripts"
  cargo fmt --check
  shellcheck --external-sources --check-sourced dev .ci/run hack/{bench-pools,image-root,node/boot} tests/launcher/sshd

  say "building"
  fetch_programs &
  fetching=$!
  # Run through cargo, these tests would wait for the lock that the other builds hold.
  cluster_tests=$(cargo test --locked --no-run --test cluster --message-format json-render-diagnostics |
    sed -n 's/.*"executable":"\([^"]*\/cluster-[^"]*\)".*/\1/p')
  wait "$fetching"

  say "running the cluster tests, and beside them the checks and the other tests"
  use_throwaway_cluster
  check_the_rest >"$STATE/logs/checks.log" 2>&1 &
  checking=$!
  in_cluster "$cluster_tests" --ignored --test-threads 7 --show-output || failed="the cluster tests"
  wait "$checking" || failed+="${failed:+ and }the checks or the other tests"
  cat "$STATE/logs/checks.log"
  [ -z "$failed" ] || fail "$failed failed"
}
