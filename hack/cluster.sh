# shellcheck shell=bash
# A real one-node Kubernetes cluster. It has network, mount, PID and cgroup namespaces of its own and no route out,
# its cgroups nest below the caller's, and all of its files are in $STATE.

use_cluster() {
  [[ $1 =~ ^[a-z0-9-]+$ ]] || fail "a cluster's name may hold only small letters, digits and dashes, not '$1'"
  CLUSTER=$1 STATE=$CACHE/clusters/$1
  export SIMSIZE_DEV_CLUSTER=$1
}

# The node's `unshare` process names its own folder, which tells it from a later process with the same id.
is_up() { [ -e "$STATE/pid" ] && grep -qsxzF "$STATE" "/proc/$(<"$STATE/pid")/cmdline"; }

need_cluster() {
  need_root
  is_up || fail "cluster '$CLUSTER' is not up: run ./dev up"
}

# Runs a command in the cluster's network, where kubectl and helm know this cluster alone and keep their files in it.
in_cluster() {
  env -u HTTP_PROXY -u HTTPS_PROXY -u http_proxy -u https_proxy \
    KUBECONFIG="$STATE/lib/node/kubeconfig" KUBECACHEDIR="$STATE/kubectl" KUBERC=off \
    HELM_CACHE_HOME="$STATE/helm" HELM_CONFIG_HOME="$STATE/helm" HELM_DATA_HOME="$STATE/helm" \
    nsenter --target "$(<"$STATE/pid")" --net "$@"
}

# Runs one of the node's programs where it sees the node's files.
on_node() (
  use_node_programs
  nsenter --target "$(<"$STATE/pid")" --mount "$@"
)

# Kills this cluster's API server, which then starts again.
restart_api_server() {
  need_cluster
  # shellcheck disable=SC2016 # The inner shell expands it.
  nsenter --pid="/proc/$(<"$STATE/pid")/ns/pid_for_children" sh -c 'kill -KILL "$0"' "$(<"$STATE/lib/node/kube-apiserver.pid")"
}

# The caller's own cgroup in each hierarchy.
own_cgroups() {
  local controllers path
  while IFS=: read -r _ controllers path; do
    if [ -n "$controllers" ] || [ -e /sys/fs/cgroup/cgroup.controllers ]; then
      echo "/sys/fs/cgroup/${controllers#name=}${path%/}"
    fi
  done </proc/self/cgroup
}

# Notes the cgroups that the cluster will nest in. Under cgroup v2, only one with no process of its own may hand
# controllers down, so this shell steps aside into a child.
claim_cgroups() {
  need_root
  [ ! -v PARENT_CGROUPS ] || return 0
  mapfile -t PARENT_CGROUPS <<<"$(own_cgroups)"
  local own=${PARENT_CGROUPS[0]}
  [ -e "$own/cgroup.controllers" ] || return 0
  mkdir -p "$own/simsize-dev"
  echo $$ >"$own/simsize-dev/cgroup.procs"
  if ! echo +cpu +cpuset +memory +pids 2>/dev/null >"$own/cgroup.subtree_control"; then
    echo $$ >"$own/cgroup.procs"
    rmdir "$own/simsize-dev"
    fail "the cluster needs a cgroup of its own: run this as 'sudo systemd-run --scope -p Delegate=yes ./dev ...'"
  fi
}

create_cgroups() {
  local parent cgroup file
  for parent in "${PARENT_CGROUPS[@]}"; do
    cgroup=$parent/simsize-dev-$CLUSTER
    echo "$cgroup" >>"$STATE/cgroups"
    mkdir -p "$cgroup"
    for file in cpuset.cpus cpuset.mems; do
      [ ! -e "$parent/$file" ] || cat "$parent/$file" >"$cgroup/$file"
    done
  done
}

start_node() {
  local cgroup
  use_node_programs
  while read -r cgroup; do echo $BASHPID >"$cgroup/cgroup.procs"; done <"$STATE/cgroups"
  echo $BASHPID >"$STATE/pid"
  exec setsid env -i PATH="$PATH" LD_LIBRARY_PATH="$LD_LIBRARY_PATH" XTABLES_LIBDIR="$XTABLES_LIBDIR" \
    unshare --net --cgroup --mount --uts --ipc --pid --kill-child --mount-proc "$STATE/lib/node/boot" "$STATE"
}

# Waits for a command to succeed, unless the node ends first.
wait_for_node() {
  local what=$1
  shift
  wait_for "$what" down_or "$@"
  is_up || fail "the node ended while starting"
}

down_or() { ! is_up || "$@"; }

# Starts the cluster. It goes again when this script ends, unless the caller clears the EXIT trap.
cluster_up() {
  claim_cgroups
  need_cargo
  ! is_up || fail "cluster '$CLUSTER' is already up: stop it with SIMSIZE_DEV_CLUSTER=$CLUSTER ./dev down"
  use_client_programs
  (use_node_programs)
  cluster_down
  trap 'clean_up $?' EXIT

  mkdir -p "$STATE"/{lib,logs}
  chmod 700 "$STATE"
  cp -r "$ROOT/hack/node" "$STATE/lib/"
  ln -s "$(cached node_programs)/usr/lib/cni" "$STATE/lib/node/cni-plugins"
  echo "${SIMSIZE_DEV_SAMPLE:-1s}" >"$STATE/lib/node/sample-interval"
  create_cgroups
  say "starting cluster '$CLUSTER'"
  start_node </dev/null >"$STATE/logs/boot.log" 2>&1 &
  disown
  wait_for "the node" test -s "$STATE/logs/boot.log"
  # Under cgroup v2 `unshare` steps aside too, so that the kubelet can hand controllers down.
  [ ! -e /sys/fs/cgroup/cgroup.controllers ] || cat "$STATE/pid" >"$(own_cgroups)/cgroup.procs"

  wait_for_node containerd grep -q "successfully booted" "$STATE/logs/containerd.log"
  load_test_images
  wait_for_node "the kubelet" in_cluster kubectl wait --for condition=Ready node/node-1 --timeout 1s
  wait_for_node "the controllers" in_cluster kubectl get serviceaccount default
}

clean_up() {
  if [ "$1" != 0 ] && [ -d "$STATE/logs" ]; then
    rm -rf "$CACHE/failed-$CLUSTER"
    cp -r "$STATE/logs" "$CACHE/failed-$CLUSTER"
    say "the cluster's logs are in $CACHE/failed-$CLUSTER"
  fi
  cluster_down
}

cluster_down() {
  need_root
  local cgroup
  ! is_up || kill -KILL "$(<"$STATE/pid")"
  if [ -e "$STATE/cgroups" ]; then
    while read -r cgroup; do
      [ ! -d "$cgroup" ] || wait_for "$cgroup to empty" find "$cgroup" -depth -type d -delete
    done <"$STATE/cgroups"
  fi
  rm -rf --one-file-system "$STATE"
}
