# With `cluster`, the chart runs the operator for all namespaces. With `sidecar`, it runs nothing
# itself. It creates a service account that may manage this release's namespace, for a Stowage
# container that you add to your own pod.
mode: cluster

# Namespaces that the operator leaves alone. You need not list one that has its own live instance.
excludeNamespaces: []

image:
  repository: stowage
  tag: "" # If this is empty, the chart's appVersion is used.
  digest: "" # If this is set, the tag is ignored.
  pullPolicy: IfNotPresent
imagePullSecrets: []

crds:
  # Installs and upgrades the CRDs, and keeps them on an uninstall. In sidecar mode, the release
  # does so only if nobody else has installed them.
  install: true

serviceAccount:
  create: true
  name: "" # If this is empty, the release's full name is used.
  annotations: {}

rbac:
  create: true
  # Adds Stowage's kinds to the built-in view, edit and admin roles.
  aggregate: true

# The admission webhook sends the new pods of namespaces that are labelled stowage.dev/enabled=true to
# Stowage. A release in sidecar mode has none.
webhook:
  enabled: true
  # The name of the MutatingWebhookConfiguration. A second cluster-wide release needs its own.
  name: stowage
  port: 9443 # The API server must be able to reach it.
  timeoutSeconds: 2 # The longest that a pod's create waits for a Stowage that hangs.

# The strategy of workloads that don't set their own. `Pack` uses the fewest nodes, and `Spread` takes
# the emptiest node.
placementStrategy: Pack

# Pulls a rollout's new images before its old pods stop. docs/pulling-ahead.md explains it.
pullAhead:
  enabled: true # For workloads that don't say.
  maxPulls: 100 # At one time, in the whole cluster.

# Moves running pods, to admit waiting ones or to empty nodes. docs/repacking.md explains it.
repack:
  mode: "off" # Or unblock, or consolidate.
  delay: 5m

# Further schedulerNames whose pods Stowage places, such as scheduler-plugins-scheduler for KubeRay.
schedulerNames: []

# The health deadlines of workloads that don't set their own. docs/operating.md explains these values
# and those of the next two sections.
health:
  healthyDeadline: 10m
  imagePullDeadline: 30m
  imageErrorGrace: 2m

# How long the operator waits before it retries a failed write.
backPressure:
  nackInitialDelay: 1s
  nackSubsequentDelay: 20s
  deliveryLimit: 3
  followUpBaseline: 1m
  followUpRange: 5m

# How many recent pod failures make a node faulty, so that it is used last.
faults:
  threshold: 5
  window: 5m
  workloads: 3

log:
  level: info
  format: json

extraArgs: []
extraEnv: []

# The port that serves /healthz, /readyz and /metrics.
port: 8080

# Opens that port only to this release's namespace, to `monitoring`, and to namespaces that are
# labelled `metrics: enabled`. The webhook's port is open to all.
networkPolicy:
  enabled: true
  extraPeers: [] # More entries for the policy's `from`.

sidecar:
  # The port of the health checks. It must not clash with a port of your own containers.
  port: 18080
  # Also serves /metrics on that port, to anyone who can reach your pod. The metrics name every node.
  metrics: false
  # Lets Stowage patch every PersistentVolume. It needs that only to match a WaitForFirstConsumer claim
  # to a volume that already exists. Dynamic provisioning works without it.
  bindVolumes: false
  # Stops an upgrade that would take the automounted token from pods that still rely on it.
  checkPods: true

replicaCount: 2
# Unless you give a request or a limit for memory, the request is 640Mi, which covers 5,000 nodes and
# 150,000 pods. In sidecar mode it is 128Mi, which covers about 30,000 pods.
resources:
  requests:
    cpu: 100m

# If this is empty, the chart creates a PriorityClass with the highest priority that is not reserved
# for the system.
priorityClassName: ""
podDisruptionBudget:
  enabled: true

podLabels: {}
podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}

# These settings meet the restricted Pod Security level. OpenShift assigns the user and group IDs
# itself, so the chart leaves 65532 out there.
securityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  readOnlyRootFilesystem: true
  allowPrivilegeEscalation: false
  capabilities:
    drop: [ALL]
  seccompProfile:
    type: RuntimeDefault

# After an uninstall, a hook removes Stowage's finalizer from pods, so that it can't block their
# deletion. Pods that their Job has not counted yet keep it. The hook also hands the pods that still
# wait for Stowage back to kube-scheduler, and names those that it can't.
uninstallHook:
  enabled: true

# serviceMonitor and prometheusRule need the Prometheus Operator's CRDs.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# Creates a ConfigMap that Grafana's dashboard sidecar picks up.
grafanaDashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"

fullnameOverride: ""
