{{/*
A role, bound to a service account of the release's namespace. Takes `root`, `name`, `account` and
`rules`; with `namespace` it is a Role there, and without, a ClusterRole. `annotations` is optional.
*/}}
{{- define "stowage.grant" -}}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) -}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  {{- include "stowage.grantMetadata" . | nindent 2 }}
rules:
  {{- .rules | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  {{- include "stowage.grantMetadata" . | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ quote .name }}}
subjects:
  - {kind: ServiceAccount, name: {{ quote .account }}, namespace: {{ quote .root.Release.Namespace }}}
{{- end -}}

{{- define "stowage.grantMetadata" -}}
name: {{ quote .name }}
{{- with .namespace }}
namespace: {{ quote . }}
{{- end }}
labels:
  {{- include "stowage.labels" .root | nindent 2 }}
{{- with .annotations }}
annotations:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end -}}

{{/* Nodes are shared, so even a namespace-scoped instance must see everything that runs on them. */}}
{{- define "stowage.placementReadRules" -}}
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
{{- end -}}

{{- define "stowage.placementRules" -}}
{{ include "stowage.placementReadRules" . }}
- apiGroups: [stowage.dev]
  resources: [nodeledgers]
  verbs: [create, update, delete]
{{- if or (eq .Values.mode "cluster") .Values.sidecar.bindVolumes }}
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [patch]
{{- end }}
{{- if eq .Values.mode "cluster" }}
# Leases show which namespaces have their own live instance.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [get, list, watch]
{{- end }}
{{- end -}}

{{- define "stowage.workloadRules" -}}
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
{{- end -}}

{{- define "stowage.leaseRules" -}}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [{{ include "stowage.fullname" . }}]
  verbs: [get, list, watch, update]
{{- end -}}

{{/* Each replica keeps its certificate in the webhook's caBundle. */}}
{{- define "stowage.webhookRules" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [{{ (include "stowage.webhook" . | fromYaml).name | quote }}]
  verbs: [get, list, watch, patch]
{{- end -}}

{{/* Events about Nodes live in the namespace `default`. */}}
{{- define "stowage.nodeEventRules" -}}
- apiGroups: [""]
  resources: [events]
  verbs: [create, patch]
{{- end -}}

{{- define "stowage.uninstallRules" -}}
- apiGroups: [""]
  resources: [pods]
  verbs: [get, list, patch, delete]
# A waiting pod is deleted only if its controller's template leaves the next one to kube-scheduler.
- apiGroups: [apps]
  resources: [daemonsets, replicasets, statefulsets]
  verbs: [get]
- apiGroups: [stowage.dev]
  resources: [jobs]
  verbs: [list]
{{- if eq .Values.mode "cluster" }}
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
{{- end }}
{{- end -}}
