apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///run/containerd/containerd.sock
cgroupDriver: cgroupfs
failSwapOn: false
protectKernelDefaults: true
resolvConf: /dev/null
clusterDNS: [10.200.0.1]
clusterDomain: cluster.local
volumePluginDir: /var/lib/volume-plugins
tlsCertFile: tls.crt
tlsPrivateKeyFile: tls.key
authentication: {x509: {clientCAFile: ca.crt}}
# Images cannot be pulled again, so they are never collected.
imageGCHighThresholdPercent: 100
evictionHard: {memory.available: 200Mi}
# Lets the kubelet start where it may not lower its OOM score or raise its limits.
featureGates: {KubeletInUserNamespace: true}
