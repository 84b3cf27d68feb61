# Generated from charts/stowage by `make crds`. Do not edit.
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "stowage"
  namespace: "shop"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
# The token is for Stowage's container alone, which mounts it from a volume of its own.
automountServiceAccountToken: false
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "stowage:shop:placement"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [namespaces, nodes, persistentvolumeclaims, persistentvolumes, pods]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [csidrivers, csinodes, csistoragecapacities, storageclasses, volumeattachments]
    verbs: [get, list, watch]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]
  - apiGroups: [stowage.dev]
    resources: [nodeledgers]
    verbs: [get, list, watch]
  - apiGroups: [stowage.dev]
    resources: [nodeledgers]
    verbs: [create, update, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "stowage:shop:placement"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "stowage:shop:placement"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "shop"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "stowage:shop:workload"
  namespace: "shop"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [pods]
    verbs: [create, patch, delete]
  - apiGroups: [""]
    resources: [pods/binding, pods/eviction]
    verbs: [create]
  - apiGroups: [""]
    resources: [persistentvolumeclaims, pods/status]
    verbs: [patch]
  - apiGroups: [""]
    resources: [events]
    verbs: [list, watch, create, patch]
  # A pull pod asks for as little as its namespace allows.
  - apiGroups: [""]
    resources: [limitranges]
    verbs: [list]
  - apiGroups: [apps]
    resources: [controllerrevisions]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [stowage.dev]
    resources: [deployments, jobs]
    verbs: [get, list, watch, patch]
  - apiGroups: [stowage.dev]
    resources: [jobs]
    verbs: [create, delete]
  - apiGroups: [stowage.dev]
    resources: [deployments/status, jobs/status]
    verbs: [patch, update]
  - apiGroups: [stowage.dev]
    resources: [deployments/finalizers, jobs/finalizers]
    verbs: [update]
  # They are read only once a pod names one, so their CRDs need not be installed.
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [get, list, watch]
  # For the health of stock workloads, in namespaces that are labelled for it.
  - apiGroups: [apps]
    resources: [daemonsets, deployments, replicasets, statefulsets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [cronjobs, jobs]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments/status]
    verbs: [patch]
  - apiGroups: [batch]
    resources: [jobs/status]
    verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "stowage:shop:lease"
  namespace: "shop"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [stowage]
    verbs: [get, list, watch, update]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "stowage:shop:node-event"
  namespace: "default"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "stowage:shop:workload"
  namespace: "shop"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "stowage:shop:workload"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "shop"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "stowage:shop:lease"
  namespace: "shop"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "stowage:shop:lease"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "shop"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "stowage:shop:node-event"
  namespace: "default"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "stowage:shop:node-event"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "shop"}
