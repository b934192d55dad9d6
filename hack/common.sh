# shellcheck shell=bash
# Settings and small helpers that every part of ./dev shares.

CACHE=${SIMSIZE_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/simsize-dev}

say() { echo "dev: $*" >&2; }

fail() {
  say "$@"
  exit 1
}

# need PROGRAM HINT
need() { command -v "$1" >/dev/null || fail "$1 is missing: $2"; }

need_cargo() { need cargo "install Rust 1.100 or later"; }

need_root() {
  [ "$EUID" = 0 ] || fail "the cluster runs a real kubelet, which needs root: run this again with sudo"
}

# Under sudo, finds the user's Rust and conda, and keeps root's build files out of their checkout.
borrow_sudo_users_programs() {
  local home
  home=$(getent passwd "$SUDO_USER" | cut -d: -f6)
  PATH+=:$home/.cargo/bin:$home/.local/bin:$home/miniforge3/condabin
  export RUSTUP_HOME=${RUSTUP_HOME:-$home/.rustup} CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$CACHE/target}
}

# wait_for WHAT COMMAND...
wait_for() {
  local what=$1 deadline=$((SECONDS + 180))
  shift
  until "$@" >/dev/null 2>&1; do
    ((SECONDS < deadline)) || fail "gave up waiting for $what"
    sleep 0.5
  done
}

# cached RECIPE [FILE...]: has the function RECIPE fill a folder of the cache, once, and prints the folder.
# The folder's name holds a digest of the recipe and of the files, so a change to either makes a new one.
cached() {
  local recipe=$1 folder
  shift
  folder=$CACHE/$recipe-$({ declare -f "$recipe" && cat /dev/null "$@"; } | sha256sum | cut -c-12)
  if [ ! -e "$folder/.complete" ]; then
    mkdir -p "$CACHE"
    (
      flock 9
      [ ! -e "$folder/.complete" ] || exit 0
      say "preparing $folder"
      rm -rf "$folder"
      "$recipe" "$folder" >&2
      touch "$folder/.complete"
    ) 9>"$CACHE/lock"
  fi
  echo "$folder"
}
