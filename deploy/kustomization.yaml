apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, crds.yaml, simsize.yaml]
configurations: [launcher-image.yaml]
images:
  # Put in where you pushed the image that the Dockerfile builds.
  - {name: simsize, newName: simsize}
