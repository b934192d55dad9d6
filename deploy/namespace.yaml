apiVersion: v1
kind: Namespace
metadata:
  name: simsize-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
