# shellcheck shell=bash
# Fetches programs into the cache. Nothing is installed on the machine, and no package's scripts run.

MULTIARCH=$(uname -m)-linux-gnu

# conda_create FOLDER PACKAGE...
conda_create() {
  local folder=$1 client output
  shift
  client=$(type -P micromamba mamba conda | sed -n 1p) || true
  [ -n "$client" ] || fail "a conda client is missing: Kubernetes comes from conda-forge, so install micromamba, mamba or conda"
  # With a home of its own, the client does not add to the user's packages or list of environments.
  mkdir -p "$CACHE/conda"
  [ ! -e "$HOME/.condarc" ] || ln -sf "$HOME/.condarc" "$CACHE/conda/"
  output=$(env {HOME,MAMBA_ROOT_PREFIX}="$CACHE/conda" CONDA_PKGS_DIRS="$CACHE/conda/pkgs" \
    "$client" create --yes --prefix "$folder" --override-channels --channel conda-forge "$@" 2>&1) ||
    fail "could not fetch $* from conda-forge: $output"
}

# unpack_debs FOLDER STATUS PACKAGE...: unpacks packages from the machine's own apt sources, and those of their
# dependencies that the dpkg status file STATUS does not list.
unpack_debs() {
  local folder=$1 status=$2 apt=$CACHE/apt deb name
  shift 2
  need apt-get "containerd and LAMMPS come from Debian's packages, so ./dev needs Debian or Ubuntu"
  rm -rf "$apt/archives"
  mkdir -p "$apt"/{lists,archives}/partial "$folder"/usr/{bin,sbin,lib,lib64}
  local options=(-qq -o "Dir::State=$apt" -o "Dir::State::status=$status" -o "Dir::Cache=$apt"
    -o Debug::NoLocking=true -o "APT::Sandbox::User=$(id -un)")
  apt-get "${options[@]}" update
  apt-get "${options[@]}" install --download-only --reinstall --no-install-recommends "$@"
  for name in bin sbin lib lib64; do ln -s "usr/$name" "$folder/$name"; done
  for deb in "$apt"/archives/*.deb; do
    dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$folder" --keep-directory-symlink --exclude=./usr/share/{doc,man,locale}
  done
  rm -r "$apt/archives"
}

client_programs() { conda_create "$1" kubernetes-client=1.34.3 kubernetes-helm=4.2.0 shellcheck=0.11.0; }

kubernetes_programs() { conda_create "$1" kubernetes-{server,node}=1.34.3 coredns; }

node_programs() {
  unpack_debs "$1" /var/lib/dpkg/status containerd runc containernetworking-plugins etcd-server \
    iptables libxtables12 conntrack iproute2 openssl
  local name
  for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$1/usr/sbin/$name"; done
}

browser_programs() {
  unpack_debs "$1" /var/lib/dpkg/status chromium chromium-common fonts-liberation
  mkdir "$1/wrapper"
  echo "<fontconfig><dir>$1/usr/share/fonts</dir><cachedir>$1/font-cache</cachedir></fontconfig>" >"$1/fonts.conf"
  printf '#!/usr/bin/env bash\nLD_LIBRARY_PATH=%q FONTCONFIG_FILE=%q exec %q "$@"\n' \
    "$1/usr/lib/$MULTIARCH:$1/usr/lib/$MULTIARCH/pulseaudio" "$1/fonts.conf" "$1/usr/lib/chromium/chromium" >"$1/wrapper/chromium"
  chmod +x "$1/wrapper/chromium"
}

# conda-forge's Prometheus comes without it.
promtool_program() {
  unpack_debs "$1/packages" /var/lib/dpkg/status prometheus
  install -D --target-directory "$1/bin" "$1/packages/usr/bin/promtool"
  rm -r "$1/packages"
}

use_promtool() {
  local folder
  folder=$(cached promtool_program)
  PATH=$folder/bin:$PATH
}

# Makes sure of a chromium on the PATH, for the tests of the HTML report.
use_browser() {
  local folder
  ! command -v chromium >/dev/null || return 0
  folder=$(cached browser_programs)
  PATH=$folder/wrapper:$PATH
}

# Puts kubectl, helm and shellcheck first on the PATH.
use_client_programs() {
  local folder
  folder=$(cached client_programs)
  PATH=$folder/bin:$PATH
}

# Puts all that a node runs first on the PATH.
use_node_programs() {
  local kubernetes libraries
  kubernetes=$(cached kubernetes_programs)
  NODE_PROGRAMS=$(cached node_programs)
  libraries=$NODE_PROGRAMS/usr/lib/$MULTIARCH
  export NODE_PROGRAMS LD_LIBRARY_PATH=$libraries XTABLES_LIBDIR=$libraries/xtables
  PATH=$kubernetes/bin:$NODE_PROGRAMS/usr/bin:$NODE_PROGRAMS/usr/sbin:$PATH
}
