# Has `images` rename the launcher's image too, which the operator is given in a variable.
images:
  - {kind: Deployment, path: "spec/template/spec/containers[]/env[]/value"}
