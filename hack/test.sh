# shellcheck shell=bash
# Every check and test, in an order that keeps a small machine busy.

fetch_programs() {
  use_node_programs
  use_browser
  local image
  for image in busybox prometheus lammps; do cached "${image}_image" >/dev/null; done
}

# The cluster tests mostly wait, so this runs beside them, on what they leave idle.
check_and_build_the_rest() {
  chrt --idle 0 cargo check --quiet --locked
  chrt --idle 0 cargo clippy --quiet --locked --all-targets -- --deny warnings
  chrt --idle 0 cargo test --quiet --locked --no-run
}

run_tests() {
  local fetching checking cluster_tests status=0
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
    sed -n 's/.*"executable":"\([^"]*deps[^"]*\)".*/\1/p')
  wait "$fetching"

  say "running the cluster tests, and checking the source"
  use_throwaway_cluster
  check_and_build_the_rest &
  checking=$!
  in_cluster "$cluster_tests" --ignored --test-threads 7 --show-output || status=$?
  wait "$checking"
  [ "$status" = 0 ] || fail "the cluster tests failed"
  cluster_down

  say "running the tests that need no cluster"
  cargo test --locked
  use_browser
  cargo test --locked --test chart --test offline -- --ignored
  say "checking the generated files"
  check_generated
}
