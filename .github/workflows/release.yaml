# Publishes the image, the chart and the kubectl plugin for a tag such as v0.1.0. The repository must have:
#
#   the variable REGISTRY                                  a host and any path, such as registry.example/team
#   the secrets REGISTRY_USERNAME and REGISTRY_PASSWORD    an account that may push there
name: Release

on:
  push:
    tags: ["v*"]

permissions: {}

env:
  REGISTRY: ${{ vars.REGISTRY }}
  IMAGE: ${{ vars.REGISTRY }}/simsize

defaults:
  run:
    # Naming the shell turns on pipefail.
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - name: Check the settings and the versions
        env:
          HAS_CREDENTIALS: ${{ secrets.REGISTRY_USERNAME != '' && secrets.REGISTRY_PASSWORD != '' }}
        run: |
          status=0
          refuse() { echo "::error::$1"; status=1; }
          agrees() { [ "v$2" = "$GITHUB_REF_NAME" ] || refuse "The tag is $GITHUB_REF_NAME, but $1 is '$2'."; }

          [[ $REGISTRY =~ ^[a-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)*$ ]] ||
            refuse "Set the repository variable REGISTRY to a host and any path in lower case, such as registry.example/team."
          [ "$HAS_CREDENTIALS" = true ] ||
            refuse "Set the repository secrets REGISTRY_USERNAME and REGISTRY_PASSWORD to an account that may push to REGISTRY."
          agrees "the version in Cargo.toml" "$(sed -n '/^\[package\]/,/^\[/s/^version = "\(.*\)"/\1/p' Cargo.toml)"
          for field in version appVersion; do
            agrees "$field in Chart.yaml" "$(sed -n "s/^$field: //p" charts/simsize/Chart.yaml | tr -d '"')"
          done
          exit "$status"

  # Each architecture is built on a machine of its own kind, since emulating rustc is many times slower.
  image:
    needs: check
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    permissions: {contents: read}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - name: Build the image, and see that it starts
        run: |
          docker build --tag "$IMAGE:${GITHUB_REF_NAME#v}-$ARCH" .
          docker run --rm "$IMAGE:${GITHUB_REF_NAME#v}-$ARCH" --version
      - name: Push it
        env:
          REGISTRY_USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          docker login "${REGISTRY%%/*}" --username "$REGISTRY_USERNAME" --password-stdin <<<"$REGISTRY_PASSWORD"
          docker push "$IMAGE:${GITHUB_REF_NAME#v}-$ARCH"

  plugin:
    needs: check
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    # The Dockerfile's toolchain, whose glibc (2.36) is older than the runner's and so suits more machines.
    container: rust:1.100-bookworm
    timeout-minutes: 60
    permissions: {contents: read}
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - run: cargo build --release --locked --bin simsize
      - name: Pack it under the name that kubectl looks for
        run: |
          install target/release/simsize kubectl-simsize
          ./kubectl-simsize --version
          tar --owner 0 --group 0 -czf "kubectl-simsize-${GITHUB_REF_NAME#v}-linux-$ARCH.tar.gz" kubectl-simsize LICENSE
      - uses: actions/upload-artifact@v5
        with:
          name: plugin-${{ matrix.arch }}
          path: kubectl-simsize-*.tar.gz
          if-no-files-found: error

  # The version's own tag appears only once everything has been built.
  publish:
    needs: [image, plugin]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions: {contents: read}
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: azure/setup-helm@v4
        with: {version: v4.2.0}
      - name: Package the chart, with the pushed image as its default
        run: |
          version=${GITHUB_REF_NAME#v}
          sed -i "s|^  repository: simsize$|  repository: $IMAGE|" charts/simsize/values.yaml
          cp LICENSE charts/simsize/
          helm package charts/simsize
          helm template simsize "simsize-$version.tgz" | grep -F "image: \"$IMAGE:$version\""
      - name: Push the image of both architectures, and the chart
        env:
          REGISTRY_USERNAME: ${{ secrets.REGISTRY_USERNAME }}
          REGISTRY_PASSWORD: ${{ secrets.REGISTRY_PASSWORD }}
        run: |
          version=${GITHUB_REF_NAME#v}
          docker login "${REGISTRY%%/*}" --username "$REGISTRY_USERNAME" --password-stdin <<<"$REGISTRY_PASSWORD"
          helm registry login "${REGISTRY%%/*}" --username "$REGISTRY_USERNAME" --password-stdin <<<"$REGISTRY_PASSWORD"
          docker buildx imagetools create --tag "$IMAGE:$version" "$IMAGE:$version"-{amd64,arm64}
          helm push "simsize-$version.tgz" "oci://$REGISTRY/charts"

  # The one job that may write to the repository runs none of its code, and has no registry credentials.
  release:
    needs: publish
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions: {contents: write}
    steps:
      - uses: actions/download-artifact@v6
        with: {pattern: plugin-*, merge-multiple: true}
      - name: Create the release, with the plugin's archives and their checksums
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          IS_PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: |
          version=${GITHUB_REF_NAME#v}
          sha256sum kubectl-simsize-*.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" kubectl-simsize-*.tar.gz SHA256SUMS \
            --verify-tag --prerelease="$IS_PRERELEASE" --title "simsize $version" \
            --notes "The image is \`$IMAGE:$version\`, and the chart \`oci://$REGISTRY/charts/simsize\`, version $version."
