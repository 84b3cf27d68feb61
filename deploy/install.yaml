# Generated from charts/stowage by `make crds`. Do not edit.
apiVersion: v1
kind: Namespace
metadata:
  name: stowage-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata:
  name: stowage
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
value: 1000000000
description: Keeps room for Stowage, which other pods need in order to be placed.
---
# A node may always reach its own pods, so the kubelet's probes need no rule.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stowage
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: stowage
      app.kubernetes.io/instance: "stowage"
      app.kubernetes.io/component: operator
  policyTypes: [Ingress]
  ingress:
    - ports:
        - {protocol: TCP, port: 8080}
      from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
        - namespaceSelector:
            matchLabels: {metrics: enabled}
    # No selector can name the API server, which calls from a host's network or through a tunnel.
    - ports:
        - {protocol: TCP, port: 9443}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: stowage
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: stowage
      app.kubernetes.io/instance: "stowage"
      app.kubernetes.io/component: operator
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: "stowage"
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "stowage:placement"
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
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [patch]
  # Leases show which namespaces have their own live instance.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: "stowage:workload"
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
kind: ClusterRole
metadata:
  name: "stowage:webhook"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations]
    resourceNames: ["stowage"]
    verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stowage:view
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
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
  name: stowage:edit
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
    rbac.authorization.k8s.io/aggregate-to-edit: "true"
    rbac.authorization.k8s.io/aggregate-to-admin: "true"
rules:
  - apiGroups: [stowage.dev]
    resources: [deployments, jobs]
    verbs: [create, update, patch, delete, deletecollection]
  - apiGroups: [stowage.dev]
    resources: [deployments/scale]
    verbs: [update, patch]
---
# This role allows what the plugin reads in order to explain placement. The chart binds it to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: stowage:placement-reader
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "stowage:placement"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "stowage:placement"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "stowage-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "stowage:workload"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "stowage:workload"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "stowage-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: "stowage:webhook"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "stowage:webhook"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "stowage-system"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "stowage:lease"
  namespace: "stowage-system"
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
kind: RoleBinding
metadata:
  name: "stowage:lease"
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: "stowage:lease"}
subjects:
  - {kind: ServiceAccount, name: "stowage", namespace: "stowage-system"}
---
apiVersion: v1
kind: Service
metadata:
  name: stowage
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
spec:
  clusterIP: None
  selector:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/component: operator
  ports:
    - {name: metrics, port: 8080, targetPort: stowage}
---
apiVersion: v1
kind: Service
metadata:
  name: stowage-webhook
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
spec:
  selector:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/component: operator
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: stowage
  namespace: "stowage-system"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels:
      app.kubernetes.io/name: stowage
      app.kubernetes.io/instance: "stowage"
      app.kubernetes.io/component: operator
  template:
    metadata:
      labels:
        app.kubernetes.io/component: operator
        app.kubernetes.io/instance: stowage
        app.kubernetes.io/name: stowage
    spec:
      serviceAccountName: "stowage"
      priorityClassName: "stowage"
      # kube-scheduler places these pods, since Stowage can't place those that it needs to run.
      schedulerName: default-scheduler
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: stowage
              app.kubernetes.io/instance: "stowage"
              app.kubernetes.io/component: operator
      containers:
        - readinessProbe:
            httpGet: {path: /readyz, port: 8080}
            periodSeconds: 3
            timeoutSeconds: 3
          name: stowage
          image: "stowage:0.1.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            requests:
              cpu: 100m
              memory: 640Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 65532
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          args:
            - run
            - --listen=:8080
            - --leader-elect-namespace=stowage-system
            - --lease-name=stowage
            - --webhook-listen=:9443
            - --placement-strategy=Pack
            - --pull-ahead=true
            - --max-pulls-ahead=100
            - --repack=off
            - --repack-delay=5m
            - --log-level=info
            - --log-format=json
            - --delivery-limit=3
            - --follow-up-baseline=1m
            - --follow-up-range=5m
            - --healthy-deadline=10m
            - --image-error-grace=2m
            - --image-pull-deadline=30m
            - --nack-initial-delay=1s
            - --nack-subsequent-delay=20s
            - --fault-threshold=5
            - --fault-window=5m
            - --fault-workloads=3
          ports:
            - {name: stowage, containerPort: 8080}
            - {name: webhook, containerPort: 9443}
          # The webhook goes on answering until its Service has stopped sending requests to this pod.
          lifecycle:
            preStop:
              sleep: {seconds: 3}
          livenessProbe:
            httpGet: {path: /healthz, port: 8080}
            timeoutSeconds: 5
            failureThreshold: 6
---
# The replicas write `caBundle` themselves. It is left out here, and every field that has a default
# is spelled out, so that Argo CD and Flux find no difference.
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: "stowage"
  labels:
    app.kubernetes.io/name: stowage
    app.kubernetes.io/instance: "stowage"
    app.kubernetes.io/version: "0.1.0"
webhooks:
  - name: pods.stowage.dev
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: stowage-webhook, namespace: "stowage-system", path: /mutate, port: 443}
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    # The webhook checks all of this itself. It stands here so that other pods never wait for it.
    namespaceSelector:
      matchLabels: {stowage.dev/enabled: "true"}
      matchExpressions:
        - key: kubernetes.io/metadata.name
          operator: NotIn
          values: ["kube-system"]
    objectSelector:
      matchExpressions:
        - {key: stowage.dev/enabled, operator: NotIn, values: ["false"]}
        - {key: app.kubernetes.io/name, operator: NotIn, values: [stowage]}
    matchConditions:
      - {name: has-default-scheduler, expression: object.spec.schedulerName == 'default-scheduler'}
    matchPolicy: Equivalent
    failurePolicy: Ignore
    reinvocationPolicy: Never
    sideEffects: None
    timeoutSeconds: 2
