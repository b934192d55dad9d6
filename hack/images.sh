# shellcheck shell=bash
# Builds the test cluster's images with no container engine. An image is a folder that holds `layer.tar`.

# Turns the files in FOLDER/root into the image's one layer.
pack() {
  mkdir -p "$1/root/tmp"
  chmod -R a+rX "$1/root"
  chmod 1777 "$1/root/tmp"
  tar -C "$1/root" --sort=name --mtime=@0 -cf "$1/layer.tar" .
  rm -r "$1/root"
}

busybox_image() {
  unpack_debs "$1/root" /dev/null busybox-static
  local name
  for name in $("$1/root/bin/busybox" --list); do
    [ "$name" = busybox ] || ln -s busybox "$1/root/bin/$name"
  done
  pack "$1"
}

lammps_image() {
  unpack_debs "$1/root" /dev/null lammps openmpi-bin openssh-{client,server} dash coreutils
  # What the packages' own scripts would have set up. ssh wants a name for the user, and one for its sandbox.
  ln -s mpirun.openmpi "$1/root/usr/bin/mpirun"
  printf '%s\n' root:x:0:0::/tmp:/bin/sh sshd:x:100:65534::/run/sshd:/bin/false sim:x:1000:1000::/tmp:/bin/sh >"$1/root/etc/passwd"
  printf '%s\n' root:x:0: sim:x:1000: >"$1/root/etc/group"
  pack "$1"
}

# Debian's build cannot discover nodes.
prometheus_image() {
  conda_create "$1/packages" prometheus=2.34.0
  install -D "$1/packages/bin/prometheus" "$1/root/usr/local/bin/prometheus"
  rm -r "$1/packages"
  pack "$1"
}

workload_image() {
  need_cargo
  mkdir -p "$1/root/usr/local/bin"
  rustc --edition 2024 -O -C strip=symbols -C target-feature=+crt-static \
    -o "$1/root/usr/local/bin/workload" "$ROOT/hack/workload.rs"
  pack "$1"
}

# load_image NAME FOLDER CONFIG: loads localhost/NAME:dev into the cluster. CONFIG holds fields of an OCI image's config.
load_image() {
  local name=$1 folder=$2 config=$3 work=$STATE/image-$1
  mkdir -p "$work"
  cat >"$work/config.json" <<JSON
{"architecture": "$(dpkg --print-architecture)", "os": "linux",
 "rootfs": {"type": "layers", "diff_ids": ["sha256:$(sha256sum <"$folder/layer.tar" | cut -d' ' -f1)"]},
 "config": {"Env": ["PATH=/usr/local/bin:/usr/bin:/bin"], "WorkingDir": "/tmp", $config}}
JSON
  echo "[{\"Config\": \"config.json\", \"RepoTags\": [\"localhost/$name:dev\"], \"Layers\": [\"layer.tar\"]}]" >"$work/manifest.json"
  tar -c -C "$work" config.json manifest.json -C "$folder" layer.tar |
    on_node ctr --namespace k8s.io images import - >/dev/null
  rm -r "$work"
}

load_test_images() {
  local folder
  folder=$(cached busybox_image)
  load_image pause "$folder" '"Cmd": ["sleep", "infinity"]'
  load_image busybox "$folder" '"Cmd": ["sh"]'
  folder=$(cached workload_image "$ROOT/hack/workload.rs")
  load_image workload "$folder" '"User": "1000:1000", "Entrypoint": ["workload"]'
  folder=$(cached prometheus_image)
  load_image prometheus "$folder" '"User": "65534:65534", "Entrypoint": ["prometheus"]'
  folder=$(cached lammps_image)
  load_image lammps "$folder" '"User": "1000:1000", "Cmd": ["lmp", "-help"]'
}

# Builds simsize, by default in the profile that the tests use, loads it, and prints a digest of the image.
load_simsize_image() {
  local folder=$STATE/simsize
  need_cargo
  rm -rf "$folder"
  "$ROOT/hack/image-root" "${SIMSIZE_DEV_PROFILE:-dev}" "$folder/root"
  pack "$folder"
  load_image simsize "$folder" '"User": "65532:65532", "Entrypoint": ["simsize"]'
  sha256sum <"$folder/layer.tar" | cut -c-12
}
