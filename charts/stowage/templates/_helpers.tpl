{{- define "stowage.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-stowage" .Release.Name) (contains "stowage" .Release.Name) -}}
{{- .Values.fullnameOverride | default $name | trunc 50 | trimSuffix "-" -}}
{{- end -}}

{{/*
The name of an object outside the release's namespace. In sidecar mode it includes the namespace, so
that releases don't clash.
*/}}
{{- define "stowage.clusterName" -}}
{{- include "stowage.fullname" . }}{{ if eq .Values.mode "sidecar" }}:{{ .Release.Namespace }}{{ end -}}
{{- end -}}

{{- define "stowage.serviceAccountName" -}}
{{- .Values.serviceAccount.name | default (include "stowage.fullname" .) -}}
{{- end -}}

{{- define "stowage.selectorLabels" -}}
app.kubernetes.io/name: stowage
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/component: operator
{{- end -}}

{{- define "stowage.labels" -}}
app.kubernetes.io/name: stowage
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" }}
{{- end -}}

{{/* The metadata that most of the release's objects have. */}}
{{- define "stowage.metadata" -}}
name: {{ include "stowage.fullname" . }}
namespace: {{ .Release.Namespace | quote }}
labels:
  {{- include "stowage.labels" . | nindent 2 }}
{{- end -}}

{{/* The flags that say which namespaces this release manages. */}}
{{- define "stowage.scopeArgs" -}}
{{- if eq .Values.mode "sidecar" }}
- --namespace={{ .Release.Namespace }}
{{- else }}
{{- range .Values.excludeNamespaces }}
- --exclude-namespace={{ . }}
{{- end }}
{{- end }}
{{- end -}}

{{/* The settings that every container of the chart shares. */}}
{{- define "stowage.containerBase" -}}
{{- $image := .Values.image -}}
{{- $version := ternary (printf "@%s" $image.digest) (printf ":%s" ($image.tag | default .Chart.AppVersion)) (not (empty $image.digest)) -}}
name: stowage
image: {{ printf "%s%s" $image.repository $version | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
{{- with .Values.extraEnv }}
env:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- $resources := deepCopy (.Values.resources | default dict) }}
{{- if not (or ($resources.requests).memory ($resources.limits).memory) }}
{{- $memory := ternary "128Mi" "640Mi" (eq .Values.mode "sidecar") }}
{{- $resources = merge $resources (dict "requests" (dict "memory" $memory)) }}
{{- end }}
resources:
  {{- toYaml $resources | nindent 2 }}
{{- $security := .Values.securityContext }}
{{- if .Capabilities.APIVersions.Has "security.openshift.io/v1" }}
{{- /* OpenShift assigns the IDs, and refuses a pod that asks for the image's. */}}
{{- range list "runAsUser" "runAsGroup" }}
{{- if eq (get $security . | toString) "65532" }}{{ $security = omit $security . }}{{ end }}
{{- end }}
{{- end }}
securityContext:
  {{- toYaml $security | nindent 2 }}
{{- end -}}

{{- define "stowage.container" -}}
{{- $port := ternary .Values.sidecar.port .Values.port (eq .Values.mode "sidecar") -}}
{{- $webhook := include "stowage.webhook" . | fromYaml -}}
{{ include "stowage.containerBase" . }}
args:
  - run
  {{- with include "stowage.scopeArgs" . | trim }}{{ . | nindent 2 }}{{ end }}
  - --listen=:{{ $port }}
  {{- if and (eq .Values.mode "sidecar") (not .Values.sidecar.metrics) }}
  - --serve-metrics=false
  {{- end }}
  {{- if and (eq .Values.mode "sidecar") (not .Values.sidecar.bindVolumes) }}
  - --bind-volumes=false
  {{- end }}
  - --leader-elect-namespace={{ .Release.Namespace }}
  - --lease-name={{ include "stowage.fullname" . }}
  {{- with $webhook }}
  - --webhook-listen=:{{ .port }}
  {{- if ne .name "stowage" }}
  - --webhook-name={{ .name }}
  {{- end }}
  {{- end }}
  {{- with .Values.placementStrategy }}
  - --placement-strategy={{ . }}
  {{- end }}
  {{- with .Values.pullAhead }}
  - --pull-ahead={{ ne (toString .enabled) "false" }}
  - --max-pulls-ahead={{ .maxPulls | default 100 }}
  {{- end }}
  {{- with .Values.repack }}
  {{- /* YAML reads a bare off as false. */}}
  - --repack={{ .mode | default "off" }}
  - --repack-delay={{ .delay | default "5m" }}
  {{- end }}
  {{- range .Values.schedulerNames }}
  - {{ printf "--scheduler-name=%s" . | quote }}
  {{- end }}
  - --log-level={{ .Values.log.level }}
  - --log-format={{ .Values.log.format }}
  {{- range $name, $value := merge (dict) .Values.health .Values.backPressure }}
  - --{{ kebabcase $name }}={{ $value }}
  {{- end }}
  {{- range $name, $value := .Values.faults }}
  - --fault-{{ $name }}={{ $value }}
  {{- end }}
  {{- range .Values.extraArgs }}
  - {{ quote . }}
  {{- end }}
ports:
  - {name: stowage, containerPort: {{ $port }}}
{{- with $webhook }}
  - {name: webhook, containerPort: {{ .port }}}
# The webhook goes on answering until its Service has stopped sending requests to this pod.
lifecycle:
  preStop:
    sleep: {seconds: 3}
{{- end }}
livenessProbe:
  httpGet: {path: /healthz, port: {{ $port }}}
  timeoutSeconds: 5
  failureThreshold: 6
{{- end -}}

{{/*
An entry for the initContainers of your own pod. It has no readiness or startup probe, so that
Stowage never holds up the application beside it. The pod also needs "stowage.sidecarVolume".
*/}}
{{- define "stowage.sidecar" -}}
- restartPolicy: Always
  {{- include "stowage.container" . | nindent 2 }}
  volumeMounts:
    - name: stowage-token
      mountPath: /var/run/secrets/kubernetes.io/serviceaccount
      readOnly: true
{{- end -}}

{{/*
An entry for that pod's volumes. It holds the token that Kubernetes would otherwise mount in every
container.
*/}}
{{- define "stowage.sidecarVolume" -}}
- name: stowage-token
  projected:
    sources:
      - serviceAccountToken: {path: token}
      - configMap:
          name: kube-root-ca.crt
          items: [{key: ca.crt, path: ca.crt}]
      - downwardAPI:
          items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]
{{- end -}}

{{/*
Gives "true" or "". `helm upgrade --reuse-values` supplies no default for a value that the installed
release lacks, so only an explicit `false` turns the policy off.
*/}}
{{- define "stowage.hasNetworkPolicy" -}}
{{- if and (eq .Values.mode "cluster") (dig "enabled" true (.Values.networkPolicy | default dict)) }}true{{ end -}}
{{- end -}}

{{/*
The webhook's values as YAML, or nothing if the release has no webhook. The defaults are repeated
here for `helm upgrade --reuse-values`.
*/}}
{{- define "stowage.webhook" -}}
{{- $given := .Values.webhook | default dict -}}
{{- if and (eq .Values.mode "cluster") (dig "enabled" true $given) -}}
{{- $port := dig "port" 9443 $given | int -}}
{{- if eq $port (int .Values.port) }}{{ fail "webhook.port must differ from port" }}{{ end -}}
name: {{ dig "name" "stowage" $given | quote }}
port: {{ $port }}
timeoutSeconds: {{ dig "timeoutSeconds" 2 $given }}
{{- end -}}
{{- end -}}

{{/* Where the chart's own pods may run. */}}
{{- define "stowage.podPlacement" -}}
# kube-scheduler places these pods, since Stowage can't place those that it needs to run.
schedulerName: default-scheduler
{{- range $name, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" }}
{{- with $value }}
{{ $name }}:
  {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
{{- end -}}
