# shellcheck shell=bash
# Installs simsize as someone would who has no checkout, and runs a sweep with each result.

# sweep_with NAME: runs four of the example's melts in a namespace of that name.
sweep_with() {
  in_cluster kubectl create namespace "$1"
  in_cluster kubectl patch --local --filename "$ROOT/examples/lammps-sweep.yaml" --output json --type json \
    --patch '[{"op": "replace", "path": "/spec/sweep", "value": {"grid": [{"name": "box", "values": [10, 14]}, {"name": "cutoff", "values": [2.5, 3]}]}}]' |
    in_cluster kubectl apply --namespace "$1" --filename -
  in_cluster kubectl wait simulationjob/melt --namespace "$1" --for condition=Complete --timeout 3m
}

# sweep_with_installed NAME CARGO-ARGUMENT...: installs the program, and has it operate the cluster from outside.
sweep_with_installed() {
  local name=$1 bin=$STATE/$1/bin operator
  shift
  # Sharing the build folder saves building the libraries again.
  cargo install --locked --profile "${SIMSIZE_DEV_PROFILE:-dev}" --target-dir "${SIMSIZE%/debug/*}" --root "${bin%/*}" --bin simsize "$@"
  ln -s simsize "$bin/kubectl-simsize"
  in_cluster timeout 5m "$bin/simsize" run --prometheus-url "$PROMETHEUS_URL" --lease-namespace simsize-system &
  operator=$!
  sweep_with "$name"
  PATH=$bin:$PATH in_cluster kubectl simsize runs melt --namespace "$name"
  pkill --parent "$operator"
  wait "$operator" || true
}

rehearse() {
  use_cluster "$CLUSTER-throwaway"
  cluster_up
  load_simsize_image >/dev/null
  (cd "$ROOT" && cargo package --locked --no-verify --target-dir "$STATE/package")
  cd "$STATE" || return

  say "the chart's archive"
  helm package "$ROOT/charts/simsize"
  in_cluster helm install simsize simsize-*.tgz --namespace simsize-system --create-namespace --values "$ROOT/hack/values.yaml" --wait
  sweep_with chart
  in_cluster helm upgrade simsize simsize-*.tgz --namespace simsize-system --reuse-values --set replicas=0 --wait
  PROMETHEUS_URL=http://$(in_cluster kubectl get service simsize-prometheus --namespace simsize-system --output 'jsonpath={.spec.clusterIP}'):9090

  say "the program from a git URL"
  sweep_with_installed git --git "file://$ROOT"
  say "the program from its crate's archive"
  tar -xf package/package/simsize-*.crate -C package
  sweep_with_installed crate --path package/simsize-*/
}
