{{- if and .Values.rbac.create .Values.rbac.aggregate }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "stowage.clusterName" . }}:view
  labels:
    {{- include "stowage.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [stowage.dev]
    resources: [deployments, deployments/scale, deployments/status, jobs, jobs/status, nodeledgers]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "stowage.clusterName" . }}:edit
  labels:
    {{- include "stowage.labels" . | nindent 4 }}
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [stowage.dev]
    resources: [deployments, jobs]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [stowage.dev]
    resources: [deployments/scale]
    verbs: [update, patch]
{{- end }}
{{- if and .Values.rbac.create (eq .Values.mode "cluster") }}
---
# This role allows what the plugin reads in order to explain placement. The chart binds it to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "stowage.clusterName" . }}:placement-reader
  labels:
    {{- include "stowage.labels" . | nindent 4 }}
rules:
  {{- include "stowage.placementReadRules" . | nindent 2 }}
  - apiGroups: [stowage.dev]
    resources: [deployments, jobs]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, replicasets]
    verbs: [list]
  - apiGroups: [scheduling.x-k8s.io, scheduling.volcano.sh]
    resources: [podgroups]
    verbs: [list]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [list]
{{- end }}
