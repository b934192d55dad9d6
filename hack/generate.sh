# shellcheck shell=bash
# crds/ and docs/api.md come from the Rust types, the chart's CRDs from crds/, and deploy/ from the chart.

GENERATED=(crds charts/simsize/files/crds deploy/crds.yaml deploy/simsize.yaml docs/api.md)

# generate TREE: writes the generated files of a tree that holds charts/ and deploy/.
generate() (
  local tree=$1 chart=$1/charts/simsize
  need_cargo
  use_client_programs
  cd "$ROOT"
  cargo build --locked --bin simsize --examples # as in hack/image-root
  rm -rf "$tree/crds" "$chart/files/crds"
  mkdir -p "$tree/crds" "$chart/files" "$tree/docs"
  "$SIMSIZE" reference >"$tree/docs/api.md"
  "$SIMSIZE" crds --out "$tree/crds"
  cp -r "$tree/crds" "$chart/files/"
  render "$chart" --show-only templates/crds.yaml >"$tree/deploy/crds.yaml"
  render "$chart" --set crds.install=false >"$tree/deploy/simsize.yaml"
)

render() {
  echo "# Rendered from charts/simsize by ./dev generate."
  KUBECONFIG=/dev/null helm template simsize "$@" --namespace simsize-system --no-hooks
}

check_generated() (
  local copy path
  copy=$(mktemp -d)
  trap 'rm -r "$copy"' EXIT
  cp -r "$ROOT"/{charts,deploy} "$copy"
  generate "$copy"
  for path in "${GENERATED[@]}"; do
    diff --recursive --unified "$ROOT/$path" "$copy/$path" || fail "$path is out of date: run ./dev generate"
  done
)
