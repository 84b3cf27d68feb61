# Generated from hack/crds/deployment.yaml by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: deployments.stowage.dev}
spec:
  group: stowage.dev
  scope: Namespaced
  names:
    kind: Deployment
    listKind: DeploymentList
    plural: deployments
    singular: deployment
    shortNames: [sdeploy]
    categories: [all, stowage]
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
    additionalPrinterColumns:
    - {name: Desired, type: integer, jsonPath: .spec.replicas}
    - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
    - {name: Up-to-date, type: integer, jsonPath: .status.updatedReplicas}
    - {name: Available, type: integer, jsonPath: .status.availableReplicas}
    - {name: State, type: string, jsonPath: .status.state}
    - {name: Revision, type: integer, jsonPath: .status.rollout.revisionNumber}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Step, type: integer, priority: 1, jsonPath: .status.rollout.step}
    - {name: Waiting-for, type: string, priority: 1, jsonPath: .status.waitingFor.pod}
    - {name: Waited, type: date, priority: 1, jsonPath: .status.waitingFor.since}
    - {name: Images, type: string, priority: 1, jsonPath: .status.images}
    - {name: Selector, type: string, priority: 1, jsonPath: .status.selector}
    schema:
      openAPIV3Schema:
        type: object
        description: Keeps a number of identical pods running, and rolls out changes to them.
        required: [spec]
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata: {type: object}
          spec:
            type: object
            required: [selector, template]
            x-kubernetes-validations:
            - {rule: '!has(self.selector.matchLabels) || self.selector.matchLabels.all(key, has(self.template.metadata)
                && has(self.template.metadata.labels) && key in self.template.metadata.labels && self.template.metadata.labels[key]
                == self.selector.matchLabels[key])', message: the selector must match the template's labels,
              fieldPath: .selector}
            - {rule: '!has(self.selector.matchExpressions) || self.selector.matchExpressions.all(term,
                (term.operator in [''In'', ''Exists'']) == (has(self.template.metadata) && has(self.template.metadata.labels)
                && term.key in self.template.metadata.labels && (term.operator in [''Exists'', ''DoesNotExist'']
                || has(term.values) && self.template.metadata.labels[term.key] in term.values)))', message: the
                selector must match the template's labels, fieldPath: .selector}
            - {rule: 'self.?progressDeadlineSeconds.orValue(600) > self.?minReadySeconds.orValue(0)',
              message: progressDeadlineSeconds (600 if unset) must be greater than minReadySeconds, fieldPath: .progressDeadlineSeconds}
            - {rule: 'self.?rollout.?canaries.orValue(0) == 0 || self.?strategy.?type.orValue('''') !=
                ''Recreate''', message: 'canaries run beside old pods, which the strategy Recreate forbids',
              fieldPath: .rollout.canaries}
            - {rule: '!has(self.rollout) || !has(self.rollout.steps) || size(self.rollout.steps) == 0
                || self.?strategy.?type.orValue('''') != ''Recreate''', message: 'canaries run beside
                old pods, which the strategy Recreate forbids', fieldPath: .rollout.steps}
            properties:
              replicas: {type: integer, format: int32, minimum: 0, maximum: 150000, default: 1, description: The
                  number of pods to keep running.}
              selector:
                type: object
                x-kubernetes-map-type: atomic
                properties:
                  matchExpressions:
                    type: array
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [key, operator]
                      properties:
                        key: {type: string, maxLength: 317}
                        operator:
                          type: string
                          enum: [In, NotIn, Exists, DoesNotExist]
                        values:
                          type: array
                          x-kubernetes-list-type: atomic
                          items: {type: string, maxLength: 63}
                          nullable: true
                          maxItems: 64
                    nullable: true
                    maxItems: 64
                  matchLabels:
                    type: object
                    additionalProperties: {type: string, maxLength: 63}
                    nullable: true
                    maxProperties: 64
                description: Selects this Deployment's pods by their labels.
                x-kubernetes-validations:
                - {rule: self == oldSelf, message: the selector is immutable}
                - {rule: (has(self.matchLabels) && size(self.matchLabels) > 0) || (has(self.matchExpressions)
                    && size(self.matchExpressions) > 0), message: the selector must not be empty}
              template:
                type: object
                properties:
                  metadata:
                    type: object
                    properties:
                      annotations:
                        type: object
                        nullable: true
                        additionalProperties: {type: string}
                      creationTimestamp: {type: string, nullable: true, format: date-time}
                      finalizers:
                        type: array
                        nullable: true
                        items: {type: string}
                        x-kubernetes-list-type: atomic
                      generateName: {type: string}
                      labels:
                        type: object
                        nullable: true
                        maxProperties: 256
                        additionalProperties: {type: string, maxLength: 63}
                      name: {type: string}
                      namespace: {type: string}
                    nullable: true
                  spec:
                    type: object
                    required: [containers]
                    properties:
                      activeDeadlineSeconds: {type: integer, format: int64}
                      affinity:
                        type: object
                        properties:
                          nodeAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  required: [weight, preference]
                                  properties:
                                    preference:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      properties:
                                        matchExpressions:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator:
                                                type: string
                                                enum: [DoesNotExist, Exists, Gt, In, Lt, NotIn]
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                        matchFields:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator:
                                                type: string
                                                enum: [DoesNotExist, Exists, Gt, In, Lt, NotIn]
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                    weight: {type: integer, format: int32}
                                nullable: true
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: object
                                required: [nodeSelectorTerms]
                                x-kubernetes-map-type: atomic
                                properties:
                                  nodeSelectorTerms:
                                    type: array
                                    x-kubernetes-list-type: atomic
                                    items:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      properties:
                                        matchExpressions:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator:
                                                type: string
                                                enum: [DoesNotExist, Exists, Gt, In, Lt, NotIn]
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                        matchFields:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator:
                                                type: string
                                                enum: [DoesNotExist, Exists, Gt, In, Lt, NotIn]
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                nullable: true
                            nullable: true
                          podAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  required: [weight, podAffinityTerm]
                                  properties:
                                    podAffinityTerm:
                                      type: object
                                      required: [topologyKey]
                                      properties:
                                        labelSelector:
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchExpressions:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [key, operator]
                                                properties:
                                                  key: {type: string}
                                                  operator: {type: string}
                                                  values:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                              nullable: true
                                            matchLabels:
                                              type: object
                                              additionalProperties: {type: string}
                                              nullable: true
                                          nullable: true
                                        matchLabelKeys:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        mismatchLabelKeys:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        namespaceSelector:
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchExpressions:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [key, operator]
                                                properties:
                                                  key: {type: string}
                                                  operator: {type: string}
                                                  values:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                              nullable: true
                                            matchLabels:
                                              type: object
                                              additionalProperties: {type: string}
                                              nullable: true
                                          nullable: true
                                        namespaces:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        topologyKey: {type: string}
                                    weight: {type: integer, format: int32}
                                nullable: true
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  required: [topologyKey]
                                  properties:
                                    labelSelector:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      properties:
                                        matchExpressions:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator: {type: string}
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                        matchLabels:
                                          type: object
                                          additionalProperties: {type: string}
                                          nullable: true
                                      nullable: true
                                    matchLabelKeys:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    mismatchLabelKeys:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    namespaceSelector:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      properties:
                                        matchExpressions:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator: {type: string}
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                        matchLabels:
                                          type: object
                                          additionalProperties: {type: string}
                                          nullable: true
                                      nullable: true
                                    namespaces:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    topologyKey: {type: string}
                                nullable: true
                            nullable: true
                          podAntiAffinity:
                            type: object
                            properties:
                              preferredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  required: [weight, podAffinityTerm]
                                  properties:
                                    podAffinityTerm:
                                      type: object
                                      required: [topologyKey]
                                      properties:
                                        labelSelector:
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchExpressions:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [key, operator]
                                                properties:
                                                  key: {type: string}
                                                  operator: {type: string}
                                                  values:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                              nullable: true
                                            matchLabels:
                                              type: object
                                              additionalProperties: {type: string}
                                              nullable: true
                                          nullable: true
                                        matchLabelKeys:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        mismatchLabelKeys:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        namespaceSelector:
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchExpressions:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [key, operator]
                                                properties:
                                                  key: {type: string}
                                                  operator: {type: string}
                                                  values:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                              nullable: true
                                            matchLabels:
                                              type: object
                                              additionalProperties: {type: string}
                                              nullable: true
                                          nullable: true
                                        namespaces:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        topologyKey: {type: string}
                                    weight: {type: integer, format: int32}
                                nullable: true
                              requiredDuringSchedulingIgnoredDuringExecution:
                                type: array
                                x-kubernetes-list-type: atomic
                                items:
                                  type: object
                                  required: [topologyKey]
                                  properties:
                                    labelSelector:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      properties:
                                        matchExpressions:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator: {type: string}
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                        matchLabels:
                                          type: object
                                          additionalProperties: {type: string}
                                          nullable: true
                                      nullable: true
                                    matchLabelKeys:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    mismatchLabelKeys:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    namespaceSelector:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      properties:
                                        matchExpressions:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [key, operator]
                                            properties:
                                              key: {type: string}
                                              operator: {type: string}
                                              values:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                          nullable: true
                                        matchLabels:
                                          type: object
                                          additionalProperties: {type: string}
                                          nullable: true
                                      nullable: true
                                    namespaces:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    topologyKey: {type: string}
                                nullable: true
                            nullable: true
                        nullable: true
                      automountServiceAccountToken: {type: boolean}
                      containers:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            args:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            command:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            env:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [name]
                                properties:
                                  name: {type: string}
                                  value: {type: string}
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        required: [key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                      fieldRef:
                                        type: object
                                        required: [fieldPath]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          apiVersion: {type: string}
                                          fieldPath: {type: string}
                                        nullable: true
                                      fileKeyRef:
                                        type: object
                                        required: [volumeName, path, key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          optional: {type: boolean}
                                          path: {type: string}
                                          volumeName: {type: string}
                                        nullable: true
                                      resourceFieldRef:
                                        type: object
                                        required: [resource]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          containerName: {type: string}
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                            minimum: 0
                                            minItems: 1
                                            maxItems: 0
                                            minProperties: 1
                                            maxProperties: 0
                                            not:
                                              enum: [true, false]
                                          resource: {type: string}
                                        nullable: true
                                      secretKeyRef:
                                        type: object
                                        required: [key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                    nullable: true
                              nullable: true
                            envFrom:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name: {type: string}
                                      optional: {type: boolean}
                                    nullable: true
                                  prefix: {type: string}
                                  secretRef:
                                    type: object
                                    properties:
                                      name: {type: string}
                                      optional: {type: boolean}
                                    nullable: true
                              nullable: true
                            image: {type: string}
                            imagePullPolicy:
                              type: string
                              enum: ['', Always, IfNotPresent, Never]
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    httpGet:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        httpHeaders:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        path: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                        scheme:
                                          type: string
                                          enum: ['', HTTP, HTTPS]
                                      nullable: true
                                    sleep:
                                      type: object
                                      required: [seconds]
                                      properties:
                                        seconds: {type: integer, format: int64}
                                      nullable: true
                                    tcpSocket:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                      nullable: true
                                  nullable: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    httpGet:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        httpHeaders:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        path: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                        scheme:
                                          type: string
                                          enum: ['', HTTP, HTTPS]
                                      nullable: true
                                    sleep:
                                      type: object
                                      required: [seconds]
                                      properties:
                                        seconds: {type: integer, format: int64}
                                      nullable: true
                                    tcpSocket:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                      nullable: true
                                  nullable: true
                                stopSignal:
                                  type: string
                                  enum: ['', SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD, SIGCONT, SIGFPE,
                                    SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT, SIGKILL, SIGPIPE, SIGPOLL,
                                    SIGPROF, SIGPWR, SIGQUIT, SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11,
                                    SIGRTMAX-12, SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4,
                                    SIGRTMAX-5, SIGRTMAX-6, SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9, SIGRTMIN,
                                    SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12, SIGRTMIN+13, SIGRTMIN+14,
                                    SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3, SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6,
                                    SIGRTMIN+7, SIGRTMIN+8, SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS,
                                    SIGTERM, SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1, SIGUSR2,
                                    SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]
                              nullable: true
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            name: {type: string}
                            ports:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [containerPort]
                                properties:
                                  containerPort: {type: integer, format: int32}
                                  hostIP: {type: string}
                                  hostPort: {type: integer, format: int32}
                                  name: {type: string}
                                  protocol:
                                    type: string
                                    enum: ['', SCTP, TCP, UDP]
                              nullable: true
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            resizePolicy:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [resourceName, restartPolicy]
                                properties:
                                  resourceName: {type: string}
                                  restartPolicy: {type: string}
                              nullable: true
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  x-kubernetes-list-type: map
                                  x-kubernetes-list-map-keys: [name]
                                  items:
                                    type: object
                                    required: [name]
                                    properties:
                                      name: {type: string}
                                      request: {type: string}
                                  nullable: true
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                    minItems: 1
                                    maxItems: 0
                                    minProperties: 1
                                    maxProperties: 0
                                    not:
                                      enum: [true, false]
                                  nullable: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                    minItems: 1
                                    maxItems: 0
                                    minProperties: 1
                                    maxProperties: 0
                                    not:
                                      enum: [true, false]
                                  nullable: true
                              nullable: true
                            restartPolicy: {type: string}
                            restartPolicyRules:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [action]
                                properties:
                                  action: {type: string}
                                  exitCodes:
                                    type: object
                                    required: [operator]
                                    properties:
                                      operator: {type: string}
                                      values:
                                        type: array
                                        x-kubernetes-list-type: atomic
                                        items: {type: integer, format: int32}
                                        nullable: true
                                    nullable: true
                              nullable: true
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation: {type: boolean}
                                appArmorProfile:
                                  type: object
                                  required: [type]
                                  properties:
                                    localhostProfile: {type: string}
                                    type:
                                      type: string
                                      enum: [Localhost, RuntimeDefault, Unconfined]
                                  nullable: true
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    drop:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                privileged: {type: boolean}
                                procMount:
                                  type: string
                                  enum: ['', Default, Unmasked]
                                readOnlyRootFilesystem: {type: boolean}
                                runAsGroup: {type: integer, format: int64}
                                runAsNonRoot: {type: boolean}
                                runAsUser: {type: integer, format: int64}
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level: {type: string}
                                    role: {type: string}
                                    type: {type: string}
                                    user: {type: string}
                                  nullable: true
                                seccompProfile:
                                  type: object
                                  required: [type]
                                  properties:
                                    localhostProfile: {type: string}
                                    type:
                                      type: string
                                      enum: [Localhost, RuntimeDefault, Unconfined]
                                  nullable: true
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec: {type: string}
                                    gmsaCredentialSpecName: {type: string}
                                    hostProcess: {type: boolean}
                                    runAsUserName: {type: string}
                                  nullable: true
                              nullable: true
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            stdin: {type: boolean}
                            stdinOnce: {type: boolean}
                            terminationMessagePath: {type: string}
                            terminationMessagePolicy:
                              type: string
                              enum: ['', FallbackToLogsOnError, File]
                            tty: {type: boolean}
                            volumeDevices:
                              type: array
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [devicePath]
                              items:
                                type: object
                                required: [name, devicePath]
                                properties:
                                  devicePath: {type: string}
                                  name: {type: string}
                              nullable: true
                            volumeMounts:
                              type: array
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [mountPath]
                              items:
                                type: object
                                required: [name, mountPath]
                                properties:
                                  mountPath: {type: string}
                                  mountPropagation:
                                    type: string
                                    enum: ['', Bidirectional, HostToContainer, None]
                                  name: {type: string}
                                  readOnly: {type: boolean}
                                  recursiveReadOnly: {type: string}
                                  subPath: {type: string}
                                  subPathExpr: {type: string}
                              nullable: true
                            workingDir: {type: string}
                        minItems: 1
                      dnsConfig:
                        type: object
                        properties:
                          nameservers:
                            type: array
                            x-kubernetes-list-type: atomic
                            items: {type: string}
                            nullable: true
                          options:
                            type: array
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              properties:
                                name: {type: string}
                                value: {type: string}
                            nullable: true
                          searches:
                            type: array
                            x-kubernetes-list-type: atomic
                            items: {type: string}
                            nullable: true
                        nullable: true
                      dnsPolicy:
                        type: string
                        enum: ['', ClusterFirst, ClusterFirstWithHostNet, Default, None]
                      enableServiceLinks: {type: boolean}
                      ephemeralContainers:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            args:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            command:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            env:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [name]
                                properties:
                                  name: {type: string}
                                  value: {type: string}
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        required: [key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                      fieldRef:
                                        type: object
                                        required: [fieldPath]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          apiVersion: {type: string}
                                          fieldPath: {type: string}
                                        nullable: true
                                      fileKeyRef:
                                        type: object
                                        required: [volumeName, path, key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          optional: {type: boolean}
                                          path: {type: string}
                                          volumeName: {type: string}
                                        nullable: true
                                      resourceFieldRef:
                                        type: object
                                        required: [resource]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          containerName: {type: string}
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                            minimum: 0
                                            minItems: 1
                                            maxItems: 0
                                            minProperties: 1
                                            maxProperties: 0
                                            not:
                                              enum: [true, false]
                                          resource: {type: string}
                                        nullable: true
                                      secretKeyRef:
                                        type: object
                                        required: [key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                    nullable: true
                              nullable: true
                            envFrom:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name: {type: string}
                                      optional: {type: boolean}
                                    nullable: true
                                  prefix: {type: string}
                                  secretRef:
                                    type: object
                                    properties:
                                      name: {type: string}
                                      optional: {type: boolean}
                                    nullable: true
                              nullable: true
                            image: {type: string}
                            imagePullPolicy:
                              type: string
                              enum: ['', Always, IfNotPresent, Never]
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    httpGet:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        httpHeaders:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        path: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                        scheme:
                                          type: string
                                          enum: ['', HTTP, HTTPS]
                                      nullable: true
                                    sleep:
                                      type: object
                                      required: [seconds]
                                      properties:
                                        seconds: {type: integer, format: int64}
                                      nullable: true
                                    tcpSocket:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                      nullable: true
                                  nullable: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    httpGet:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        httpHeaders:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        path: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                        scheme:
                                          type: string
                                          enum: ['', HTTP, HTTPS]
                                      nullable: true
                                    sleep:
                                      type: object
                                      required: [seconds]
                                      properties:
                                        seconds: {type: integer, format: int64}
                                      nullable: true
                                    tcpSocket:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                      nullable: true
                                  nullable: true
                                stopSignal:
                                  type: string
                                  enum: ['', SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD, SIGCONT, SIGFPE,
                                    SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT, SIGKILL, SIGPIPE, SIGPOLL,
                                    SIGPROF, SIGPWR, SIGQUIT, SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11,
                                    SIGRTMAX-12, SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4,
                                    SIGRTMAX-5, SIGRTMAX-6, SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9, SIGRTMIN,
                                    SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12, SIGRTMIN+13, SIGRTMIN+14,
                                    SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3, SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6,
                                    SIGRTMIN+7, SIGRTMIN+8, SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS,
                                    SIGTERM, SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1, SIGUSR2,
                                    SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]
                              nullable: true
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            name: {type: string}
                            ports:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [containerPort]
                                properties:
                                  containerPort: {type: integer, format: int32}
                                  hostIP: {type: string}
                                  hostPort: {type: integer, format: int32}
                                  name: {type: string}
                                  protocol:
                                    type: string
                                    enum: ['', SCTP, TCP, UDP]
                              nullable: true
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            resizePolicy:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [resourceName, restartPolicy]
                                properties:
                                  resourceName: {type: string}
                                  restartPolicy: {type: string}
                              nullable: true
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  x-kubernetes-list-type: map
                                  x-kubernetes-list-map-keys: [name]
                                  items:
                                    type: object
                                    required: [name]
                                    properties:
                                      name: {type: string}
                                      request: {type: string}
                                  nullable: true
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                    minItems: 1
                                    maxItems: 0
                                    minProperties: 1
                                    maxProperties: 0
                                    not:
                                      enum: [true, false]
                                  nullable: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                    minItems: 1
                                    maxItems: 0
                                    minProperties: 1
                                    maxProperties: 0
                                    not:
                                      enum: [true, false]
                                  nullable: true
                              nullable: true
                            restartPolicy: {type: string}
                            restartPolicyRules:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [action]
                                properties:
                                  action: {type: string}
                                  exitCodes:
                                    type: object
                                    required: [operator]
                                    properties:
                                      operator: {type: string}
                                      values:
                                        type: array
                                        x-kubernetes-list-type: atomic
                                        items: {type: integer, format: int32}
                                        nullable: true
                                    nullable: true
                              nullable: true
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation: {type: boolean}
                                appArmorProfile:
                                  type: object
                                  required: [type]
                                  properties:
                                    localhostProfile: {type: string}
                                    type:
                                      type: string
                                      enum: [Localhost, RuntimeDefault, Unconfined]
                                  nullable: true
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    drop:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                privileged: {type: boolean}
                                procMount:
                                  type: string
                                  enum: ['', Default, Unmasked]
                                readOnlyRootFilesystem: {type: boolean}
                                runAsGroup: {type: integer, format: int64}
                                runAsNonRoot: {type: boolean}
                                runAsUser: {type: integer, format: int64}
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level: {type: string}
                                    role: {type: string}
                                    type: {type: string}
                                    user: {type: string}
                                  nullable: true
                                seccompProfile:
                                  type: object
                                  required: [type]
                                  properties:
                                    localhostProfile: {type: string}
                                    type:
                                      type: string
                                      enum: [Localhost, RuntimeDefault, Unconfined]
                                  nullable: true
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec: {type: string}
                                    gmsaCredentialSpecName: {type: string}
                                    hostProcess: {type: boolean}
                                    runAsUserName: {type: string}
                                  nullable: true
                              nullable: true
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            stdin: {type: boolean}
                            stdinOnce: {type: boolean}
                            targetContainerName: {type: string}
                            terminationMessagePath: {type: string}
                            terminationMessagePolicy:
                              type: string
                              enum: ['', FallbackToLogsOnError, File]
                            tty: {type: boolean}
                            volumeDevices:
                              type: array
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [devicePath]
                              items:
                                type: object
                                required: [name, devicePath]
                                properties:
                                  devicePath: {type: string}
                                  name: {type: string}
                              nullable: true
                            volumeMounts:
                              type: array
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [mountPath]
                              items:
                                type: object
                                required: [name, mountPath]
                                properties:
                                  mountPath: {type: string}
                                  mountPropagation:
                                    type: string
                                    enum: ['', Bidirectional, HostToContainer, None]
                                  name: {type: string}
                                  readOnly: {type: boolean}
                                  recursiveReadOnly: {type: string}
                                  subPath: {type: string}
                                  subPathExpr: {type: string}
                              nullable: true
                            workingDir: {type: string}
                        nullable: true
                      hostAliases:
                        type: array
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          required: [ip]
                          properties:
                            hostnames:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            ip: {type: string}
                        nullable: true
                      hostIPC: {type: boolean}
                      hostNetwork: {type: boolean}
                      hostPID: {type: boolean}
                      hostUsers: {type: boolean}
                      hostname: {type: string}
                      hostnameOverride: {type: string}
                      imagePullSecrets:
                        type: array
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          x-kubernetes-map-type: atomic
                          properties:
                            name: {type: string}
                        nullable: true
                      initContainers:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            args:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            command:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            env:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [name]
                                properties:
                                  name: {type: string}
                                  value: {type: string}
                                  valueFrom:
                                    type: object
                                    properties:
                                      configMapKeyRef:
                                        type: object
                                        required: [key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                      fieldRef:
                                        type: object
                                        required: [fieldPath]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          apiVersion: {type: string}
                                          fieldPath: {type: string}
                                        nullable: true
                                      fileKeyRef:
                                        type: object
                                        required: [volumeName, path, key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          optional: {type: boolean}
                                          path: {type: string}
                                          volumeName: {type: string}
                                        nullable: true
                                      resourceFieldRef:
                                        type: object
                                        required: [resource]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          containerName: {type: string}
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                            minimum: 0
                                            minItems: 1
                                            maxItems: 0
                                            minProperties: 1
                                            maxProperties: 0
                                            not:
                                              enum: [true, false]
                                          resource: {type: string}
                                        nullable: true
                                      secretKeyRef:
                                        type: object
                                        required: [key]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          key: {type: string}
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                    nullable: true
                              nullable: true
                            envFrom:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                properties:
                                  configMapRef:
                                    type: object
                                    properties:
                                      name: {type: string}
                                      optional: {type: boolean}
                                    nullable: true
                                  prefix: {type: string}
                                  secretRef:
                                    type: object
                                    properties:
                                      name: {type: string}
                                      optional: {type: boolean}
                                    nullable: true
                              nullable: true
                            image: {type: string}
                            imagePullPolicy:
                              type: string
                              enum: ['', Always, IfNotPresent, Never]
                            lifecycle:
                              type: object
                              properties:
                                postStart:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    httpGet:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        httpHeaders:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        path: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                        scheme:
                                          type: string
                                          enum: ['', HTTP, HTTPS]
                                      nullable: true
                                    sleep:
                                      type: object
                                      required: [seconds]
                                      properties:
                                        seconds: {type: integer, format: int64}
                                      nullable: true
                                    tcpSocket:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                      nullable: true
                                  nullable: true
                                preStop:
                                  type: object
                                  properties:
                                    exec:
                                      type: object
                                      properties:
                                        command:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    httpGet:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        httpHeaders:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        path: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                        scheme:
                                          type: string
                                          enum: ['', HTTP, HTTPS]
                                      nullable: true
                                    sleep:
                                      type: object
                                      required: [seconds]
                                      properties:
                                        seconds: {type: integer, format: int64}
                                      nullable: true
                                    tcpSocket:
                                      type: object
                                      required: [port]
                                      properties:
                                        host: {type: string}
                                        port: {x-kubernetes-int-or-string: true}
                                      nullable: true
                                  nullable: true
                                stopSignal:
                                  type: string
                                  enum: ['', SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD, SIGCONT, SIGFPE,
                                    SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT, SIGKILL, SIGPIPE, SIGPOLL,
                                    SIGPROF, SIGPWR, SIGQUIT, SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11,
                                    SIGRTMAX-12, SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4,
                                    SIGRTMAX-5, SIGRTMAX-6, SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9, SIGRTMIN,
                                    SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12, SIGRTMIN+13, SIGRTMIN+14,
                                    SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3, SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6,
                                    SIGRTMIN+7, SIGRTMIN+8, SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS,
                                    SIGTERM, SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1, SIGUSR2,
                                    SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]
                              nullable: true
                            livenessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            name: {type: string}
                            ports:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [containerPort]
                                properties:
                                  containerPort: {type: integer, format: int32}
                                  hostIP: {type: string}
                                  hostPort: {type: integer, format: int32}
                                  name: {type: string}
                                  protocol:
                                    type: string
                                    enum: ['', SCTP, TCP, UDP]
                              nullable: true
                            readinessProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            resizePolicy:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [resourceName, restartPolicy]
                                properties:
                                  resourceName: {type: string}
                                  restartPolicy: {type: string}
                              nullable: true
                            resources:
                              type: object
                              properties:
                                claims:
                                  type: array
                                  x-kubernetes-list-type: map
                                  x-kubernetes-list-map-keys: [name]
                                  items:
                                    type: object
                                    required: [name]
                                    properties:
                                      name: {type: string}
                                      request: {type: string}
                                  nullable: true
                                limits:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                    minItems: 1
                                    maxItems: 0
                                    minProperties: 1
                                    maxProperties: 0
                                    not:
                                      enum: [true, false]
                                  nullable: true
                                requests:
                                  type: object
                                  additionalProperties:
                                    x-kubernetes-preserve-unknown-fields: true
                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                    minimum: 0
                                    minItems: 1
                                    maxItems: 0
                                    minProperties: 1
                                    maxProperties: 0
                                    not:
                                      enum: [true, false]
                                  nullable: true
                              nullable: true
                            restartPolicy: {type: string}
                            restartPolicyRules:
                              type: array
                              x-kubernetes-list-type: atomic
                              items:
                                type: object
                                required: [action]
                                properties:
                                  action: {type: string}
                                  exitCodes:
                                    type: object
                                    required: [operator]
                                    properties:
                                      operator: {type: string}
                                      values:
                                        type: array
                                        x-kubernetes-list-type: atomic
                                        items: {type: integer, format: int32}
                                        nullable: true
                                    nullable: true
                              nullable: true
                            securityContext:
                              type: object
                              properties:
                                allowPrivilegeEscalation: {type: boolean}
                                appArmorProfile:
                                  type: object
                                  required: [type]
                                  properties:
                                    localhostProfile: {type: string}
                                    type:
                                      type: string
                                      enum: [Localhost, RuntimeDefault, Unconfined]
                                  nullable: true
                                capabilities:
                                  type: object
                                  properties:
                                    add:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                    drop:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                privileged: {type: boolean}
                                procMount:
                                  type: string
                                  enum: ['', Default, Unmasked]
                                readOnlyRootFilesystem: {type: boolean}
                                runAsGroup: {type: integer, format: int64}
                                runAsNonRoot: {type: boolean}
                                runAsUser: {type: integer, format: int64}
                                seLinuxOptions:
                                  type: object
                                  properties:
                                    level: {type: string}
                                    role: {type: string}
                                    type: {type: string}
                                    user: {type: string}
                                  nullable: true
                                seccompProfile:
                                  type: object
                                  required: [type]
                                  properties:
                                    localhostProfile: {type: string}
                                    type:
                                      type: string
                                      enum: [Localhost, RuntimeDefault, Unconfined]
                                  nullable: true
                                windowsOptions:
                                  type: object
                                  properties:
                                    gmsaCredentialSpec: {type: string}
                                    gmsaCredentialSpecName: {type: string}
                                    hostProcess: {type: boolean}
                                    runAsUserName: {type: string}
                                  nullable: true
                              nullable: true
                            startupProbe:
                              type: object
                              properties:
                                exec:
                                  type: object
                                  properties:
                                    command:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items: {type: string}
                                      nullable: true
                                  nullable: true
                                failureThreshold: {type: integer, format: int32}
                                grpc:
                                  type: object
                                  required: [port]
                                  properties:
                                    port: {type: integer, format: int32}
                                    service: {type: string}
                                  nullable: true
                                httpGet:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    httpHeaders:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [name, value]
                                        properties:
                                          name: {type: string}
                                          value: {type: string}
                                      nullable: true
                                    path: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                    scheme:
                                      type: string
                                      enum: ['', HTTP, HTTPS]
                                  nullable: true
                                initialDelaySeconds: {type: integer, format: int32}
                                periodSeconds: {type: integer, format: int32}
                                successThreshold: {type: integer, format: int32}
                                tcpSocket:
                                  type: object
                                  required: [port]
                                  properties:
                                    host: {type: string}
                                    port: {x-kubernetes-int-or-string: true}
                                  nullable: true
                                terminationGracePeriodSeconds: {type: integer, format: int64}
                                timeoutSeconds: {type: integer, format: int32}
                              nullable: true
                            stdin: {type: boolean}
                            stdinOnce: {type: boolean}
                            terminationMessagePath: {type: string}
                            terminationMessagePolicy:
                              type: string
                              enum: ['', FallbackToLogsOnError, File]
                            tty: {type: boolean}
                            volumeDevices:
                              type: array
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [devicePath]
                              items:
                                type: object
                                required: [name, devicePath]
                                properties:
                                  devicePath: {type: string}
                                  name: {type: string}
                              nullable: true
                            volumeMounts:
                              type: array
                              x-kubernetes-list-type: map
                              x-kubernetes-list-map-keys: [mountPath]
                              items:
                                type: object
                                required: [name, mountPath]
                                properties:
                                  mountPath: {type: string}
                                  mountPropagation:
                                    type: string
                                    enum: ['', Bidirectional, HostToContainer, None]
                                  name: {type: string}
                                  readOnly: {type: boolean}
                                  recursiveReadOnly: {type: string}
                                  subPath: {type: string}
                                  subPathExpr: {type: string}
                              nullable: true
                            workingDir: {type: string}
                        nullable: true
                      nodeName: {type: string}
                      nodeSelector:
                        type: object
                        x-kubernetes-map-type: atomic
                        additionalProperties: {type: string}
                        nullable: true
                      os:
                        type: object
                        required: [name]
                        properties:
                          name: {type: string}
                        nullable: true
                      overhead:
                        type: object
                        additionalProperties:
                          x-kubernetes-preserve-unknown-fields: true
                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                          minimum: 0
                          minItems: 1
                          maxItems: 0
                          minProperties: 1
                          maxProperties: 0
                          not:
                            enum: [true, false]
                        nullable: true
                      preemptionPolicy:
                        type: string
                        enum: ['', Never, PreemptLowerPriority]
                      priority: {type: integer, format: int32}
                      priorityClassName: {type: string}
                      readinessGates:
                        type: array
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          required: [conditionType]
                          properties:
                            conditionType: {type: string}
                        nullable: true
                      resourceClaims:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {type: string}
                            resourceClaimName: {type: string}
                            resourceClaimTemplateName: {type: string}
                        nullable: true
                      resources:
                        type: object
                        properties:
                          claims:
                            type: array
                            x-kubernetes-list-type: map
                            x-kubernetes-list-map-keys: [name]
                            items:
                              type: object
                              required: [name]
                              properties:
                                name: {type: string}
                                request: {type: string}
                            nullable: true
                          limits:
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                              minimum: 0
                              minItems: 1
                              maxItems: 0
                              minProperties: 1
                              maxProperties: 0
                              not:
                                enum: [true, false]
                            nullable: true
                          requests:
                            type: object
                            additionalProperties:
                              x-kubernetes-preserve-unknown-fields: true
                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                              minimum: 0
                              minItems: 1
                              maxItems: 0
                              minProperties: 1
                              maxProperties: 0
                              not:
                                enum: [true, false]
                            nullable: true
                        nullable: true
                      restartPolicy:
                        type: string
                        enum: ['', Always]
                      runtimeClassName: {type: string}
                      schedulerName: {type: string}
                      schedulingGates:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            name: {type: string}
                        nullable: true
                      securityContext:
                        type: object
                        properties:
                          appArmorProfile:
                            type: object
                            required: [type]
                            properties:
                              localhostProfile: {type: string}
                              type:
                                type: string
                                enum: [Localhost, RuntimeDefault, Unconfined]
                            nullable: true
                          fsGroup: {type: integer, format: int64}
                          fsGroupChangePolicy:
                            type: string
                            enum: ['', Always, OnRootMismatch]
                          runAsGroup: {type: integer, format: int64}
                          runAsNonRoot: {type: boolean}
                          runAsUser: {type: integer, format: int64}
                          seLinuxChangePolicy: {type: string}
                          seLinuxOptions:
                            type: object
                            properties:
                              level: {type: string}
                              role: {type: string}
                              type: {type: string}
                              user: {type: string}
                            nullable: true
                          seccompProfile:
                            type: object
                            required: [type]
                            properties:
                              localhostProfile: {type: string}
                              type:
                                type: string
                                enum: [Localhost, RuntimeDefault, Unconfined]
                            nullable: true
                          supplementalGroups:
                            type: array
                            x-kubernetes-list-type: atomic
                            items: {type: integer, format: int64}
                            nullable: true
                          supplementalGroupsPolicy:
                            type: string
                            enum: ['', Merge, Strict]
                          sysctls:
                            type: array
                            x-kubernetes-list-type: atomic
                            items:
                              type: object
                              required: [name, value]
                              properties:
                                name: {type: string}
                                value: {type: string}
                            nullable: true
                          windowsOptions:
                            type: object
                            properties:
                              gmsaCredentialSpec: {type: string}
                              gmsaCredentialSpecName: {type: string}
                              hostProcess: {type: boolean}
                              runAsUserName: {type: string}
                            nullable: true
                        nullable: true
                      serviceAccount: {type: string}
                      serviceAccountName: {type: string}
                      setHostnameAsFQDN: {type: boolean}
                      shareProcessNamespace: {type: boolean}
                      subdomain: {type: string}
                      terminationGracePeriodSeconds: {type: integer, format: int64}
                      tolerations:
                        type: array
                        x-kubernetes-list-type: atomic
                        items:
                          type: object
                          properties:
                            effect:
                              type: string
                              enum: ['', NoExecute, NoSchedule, PreferNoSchedule]
                            key: {type: string}
                            operator:
                              type: string
                              enum: ['', Equal, Exists, Gt, Lt]
                            tolerationSeconds: {type: integer, format: int64}
                            value: {type: string}
                        nullable: true
                      topologySpreadConstraints:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [topologyKey, whenUnsatisfiable]
                        items:
                          type: object
                          required: [maxSkew, topologyKey, whenUnsatisfiable]
                          properties:
                            labelSelector:
                              type: object
                              x-kubernetes-map-type: atomic
                              properties:
                                matchExpressions:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [key, operator]
                                    properties:
                                      key: {type: string}
                                      operator: {type: string}
                                      values:
                                        type: array
                                        x-kubernetes-list-type: atomic
                                        items: {type: string}
                                        nullable: true
                                  nullable: true
                                matchLabels:
                                  type: object
                                  additionalProperties: {type: string}
                                  nullable: true
                              nullable: true
                            matchLabelKeys:
                              type: array
                              x-kubernetes-list-type: atomic
                              items: {type: string}
                              nullable: true
                            maxSkew: {type: integer, format: int32}
                            minDomains: {type: integer, format: int32}
                            nodeAffinityPolicy:
                              type: string
                              enum: ['', Honor, Ignore]
                            nodeTaintsPolicy:
                              type: string
                              enum: ['', Honor, Ignore]
                            topologyKey: {type: string}
                            whenUnsatisfiable:
                              type: string
                              enum: [DoNotSchedule, ScheduleAnyway]
                        nullable: true
                      volumes:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [name]
                        items:
                          type: object
                          required: [name]
                          properties:
                            awsElasticBlockStore:
                              type: object
                              required: [volumeID]
                              properties:
                                fsType: {type: string}
                                partition: {type: integer, format: int32}
                                readOnly: {type: boolean}
                                volumeID: {type: string}
                              nullable: true
                            azureDisk:
                              type: object
                              required: [diskName, diskURI]
                              properties:
                                cachingMode:
                                  type: string
                                  enum: ['', None, ReadOnly, ReadWrite]
                                diskName: {type: string}
                                diskURI: {type: string}
                                fsType: {type: string}
                                kind:
                                  type: string
                                  enum: ['', Dedicated, Managed, Shared]
                                readOnly: {type: boolean}
                              nullable: true
                            azureFile:
                              type: object
                              required: [secretName, shareName]
                              properties:
                                readOnly: {type: boolean}
                                secretName: {type: string}
                                shareName: {type: string}
                              nullable: true
                            cephfs:
                              type: object
                              required: [monitors]
                              properties:
                                monitors:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items: {type: string}
                                path: {type: string}
                                readOnly: {type: boolean}
                                secretFile: {type: string}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                                user: {type: string}
                              nullable: true
                            cinder:
                              type: object
                              required: [volumeID]
                              properties:
                                fsType: {type: string}
                                readOnly: {type: boolean}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                                volumeID: {type: string}
                              nullable: true
                            configMap:
                              type: object
                              properties:
                                defaultMode: {type: integer, format: int32}
                                items:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [key, path]
                                    properties:
                                      key: {type: string}
                                      mode: {type: integer, format: int32}
                                      path: {type: string}
                                  nullable: true
                                name: {type: string}
                                optional: {type: boolean}
                              nullable: true
                            csi:
                              type: object
                              required: [driver]
                              properties:
                                driver: {type: string}
                                fsType: {type: string}
                                nodePublishSecretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                                readOnly: {type: boolean}
                                volumeAttributes:
                                  type: object
                                  additionalProperties: {type: string}
                                  nullable: true
                              nullable: true
                            downwardAPI:
                              type: object
                              properties:
                                defaultMode: {type: integer, format: int32}
                                items:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [path]
                                    properties:
                                      fieldRef:
                                        type: object
                                        required: [fieldPath]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          apiVersion: {type: string}
                                          fieldPath: {type: string}
                                        nullable: true
                                      mode: {type: integer, format: int32}
                                      path: {type: string}
                                      resourceFieldRef:
                                        type: object
                                        required: [resource]
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          containerName: {type: string}
                                          divisor:
                                            x-kubernetes-preserve-unknown-fields: true
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                            minimum: 0
                                            minItems: 1
                                            maxItems: 0
                                            minProperties: 1
                                            maxProperties: 0
                                            not:
                                              enum: [true, false]
                                          resource: {type: string}
                                        nullable: true
                                  nullable: true
                              nullable: true
                            emptyDir:
                              type: object
                              properties:
                                medium: {type: string}
                                sizeLimit:
                                  x-kubernetes-preserve-unknown-fields: true
                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                  minimum: 0
                                  minItems: 1
                                  maxItems: 0
                                  minProperties: 1
                                  maxProperties: 0
                                  not:
                                    enum: [true, false]
                              nullable: true
                            ephemeral:
                              type: object
                              properties:
                                volumeClaimTemplate:
                                  type: object
                                  required: [spec]
                                  properties:
                                    metadata:
                                      type: object
                                      properties:
                                        annotations:
                                          type: object
                                          nullable: true
                                          additionalProperties: {type: string}
                                        creationTimestamp: {type: string, nullable: true, format: date-time}
                                        finalizers:
                                          type: array
                                          nullable: true
                                          items: {type: string}
                                          x-kubernetes-list-type: atomic
                                        generateName: {type: string}
                                        labels:
                                          type: object
                                          nullable: true
                                          maxProperties: 256
                                          additionalProperties: {type: string, maxLength: 63}
                                        name: {type: string}
                                        namespace: {type: string}
                                      nullable: true
                                    spec:
                                      type: object
                                      properties:
                                        accessModes:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: string
                                            enum: [ReadOnlyMany, ReadWriteMany, ReadWriteOnce, ReadWriteOncePod]
                                          nullable: true
                                        dataSource:
                                          type: object
                                          required: [kind, name]
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            apiGroup: {type: string}
                                            kind: {type: string}
                                            name: {type: string}
                                          nullable: true
                                        dataSourceRef:
                                          type: object
                                          required: [kind, name]
                                          properties:
                                            apiGroup: {type: string}
                                            kind: {type: string}
                                            name: {type: string}
                                            namespace: {type: string}
                                          nullable: true
                                        resources:
                                          type: object
                                          properties:
                                            limits:
                                              type: object
                                              additionalProperties:
                                                x-kubernetes-preserve-unknown-fields: true
                                                pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                minimum: 0
                                                minItems: 1
                                                maxItems: 0
                                                minProperties: 1
                                                maxProperties: 0
                                                not:
                                                  enum: [true, false]
                                              nullable: true
                                            requests:
                                              type: object
                                              additionalProperties:
                                                x-kubernetes-preserve-unknown-fields: true
                                                pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                minimum: 0
                                                minItems: 1
                                                maxItems: 0
                                                minProperties: 1
                                                maxProperties: 0
                                                not:
                                                  enum: [true, false]
                                              nullable: true
                                          nullable: true
                                        selector:
                                          type: object
                                          x-kubernetes-map-type: atomic
                                          properties:
                                            matchExpressions:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [key, operator]
                                                properties:
                                                  key: {type: string}
                                                  operator: {type: string}
                                                  values:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                              nullable: true
                                            matchLabels:
                                              type: object
                                              additionalProperties: {type: string}
                                              nullable: true
                                          nullable: true
                                        storageClassName: {type: string}
                                        volumeAttributesClassName: {type: string}
                                        volumeMode:
                                          type: string
                                          enum: ['', Block, Filesystem]
                                        volumeName: {type: string}
                                  nullable: true
                              nullable: true
                            fc:
                              type: object
                              properties:
                                fsType: {type: string}
                                lun: {type: integer, format: int32}
                                readOnly: {type: boolean}
                                targetWWNs:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items: {type: string}
                                  nullable: true
                                wwids:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items: {type: string}
                                  nullable: true
                              nullable: true
                            flexVolume:
                              type: object
                              required: [driver]
                              properties:
                                driver: {type: string}
                                fsType: {type: string}
                                options:
                                  type: object
                                  additionalProperties: {type: string}
                                  nullable: true
                                readOnly: {type: boolean}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                              nullable: true
                            flocker:
                              type: object
                              properties:
                                datasetName: {type: string}
                                datasetUUID: {type: string}
                              nullable: true
                            gcePersistentDisk:
                              type: object
                              required: [pdName]
                              properties:
                                fsType: {type: string}
                                partition: {type: integer, format: int32}
                                pdName: {type: string}
                                readOnly: {type: boolean}
                              nullable: true
                            gitRepo:
                              type: object
                              required: [repository]
                              properties:
                                directory: {type: string}
                                repository: {type: string}
                                revision: {type: string}
                              nullable: true
                            glusterfs:
                              type: object
                              required: [endpoints, path]
                              properties:
                                endpoints: {type: string}
                                path: {type: string}
                                readOnly: {type: boolean}
                              nullable: true
                            hostPath:
                              type: object
                              required: [path]
                              properties:
                                path: {type: string}
                                type:
                                  type: string
                                  enum: ['', BlockDevice, CharDevice, Directory, DirectoryOrCreate, File,
                                    FileOrCreate, Socket]
                              nullable: true
                            image:
                              type: object
                              properties:
                                pullPolicy:
                                  type: string
                                  enum: ['', Always, IfNotPresent, Never]
                                reference: {type: string}
                              nullable: true
                            iscsi:
                              type: object
                              required: [targetPortal, iqn, lun]
                              properties:
                                chapAuthDiscovery: {type: boolean}
                                chapAuthSession: {type: boolean}
                                fsType: {type: string}
                                initiatorName: {type: string}
                                iqn: {type: string}
                                iscsiInterface: {type: string}
                                lun: {type: integer, format: int32}
                                portals:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items: {type: string}
                                  nullable: true
                                readOnly: {type: boolean}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                                targetPortal: {type: string}
                              nullable: true
                            name: {type: string}
                            nfs:
                              type: object
                              required: [server, path]
                              properties:
                                path: {type: string}
                                readOnly: {type: boolean}
                                server: {type: string}
                              nullable: true
                            persistentVolumeClaim:
                              type: object
                              required: [claimName]
                              properties:
                                claimName: {type: string}
                                readOnly: {type: boolean}
                              nullable: true
                            photonPersistentDisk:
                              type: object
                              required: [pdID]
                              properties:
                                fsType: {type: string}
                                pdID: {type: string}
                              nullable: true
                            portworxVolume:
                              type: object
                              required: [volumeID]
                              properties:
                                fsType: {type: string}
                                readOnly: {type: boolean}
                                volumeID: {type: string}
                              nullable: true
                            projected:
                              type: object
                              properties:
                                defaultMode: {type: integer, format: int32}
                                sources:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    properties:
                                      clusterTrustBundle:
                                        type: object
                                        required: [path]
                                        properties:
                                          labelSelector:
                                            type: object
                                            x-kubernetes-map-type: atomic
                                            properties:
                                              matchExpressions:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items:
                                                  type: object
                                                  required: [key, operator]
                                                  properties:
                                                    key: {type: string}
                                                    operator: {type: string}
                                                    values:
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                      items: {type: string}
                                                      nullable: true
                                                nullable: true
                                              matchLabels:
                                                type: object
                                                additionalProperties: {type: string}
                                                nullable: true
                                            nullable: true
                                          name: {type: string}
                                          optional: {type: boolean}
                                          path: {type: string}
                                          signerName: {type: string}
                                        nullable: true
                                      configMap:
                                        type: object
                                        properties:
                                          items:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [key, path]
                                              properties:
                                                key: {type: string}
                                                mode: {type: integer, format: int32}
                                                path: {type: string}
                                            nullable: true
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                      downwardAPI:
                                        type: object
                                        properties:
                                          items:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [path]
                                              properties:
                                                fieldRef:
                                                  type: object
                                                  required: [fieldPath]
                                                  x-kubernetes-map-type: atomic
                                                  properties:
                                                    apiVersion: {type: string}
                                                    fieldPath: {type: string}
                                                  nullable: true
                                                mode: {type: integer, format: int32}
                                                path: {type: string}
                                                resourceFieldRef:
                                                  type: object
                                                  required: [resource]
                                                  x-kubernetes-map-type: atomic
                                                  properties:
                                                    containerName: {type: string}
                                                    divisor:
                                                      x-kubernetes-preserve-unknown-fields: true
                                                      pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                      minimum: 0
                                                      minItems: 1
                                                      maxItems: 0
                                                      minProperties: 1
                                                      maxProperties: 0
                                                      not:
                                                        enum: [true, false]
                                                    resource: {type: string}
                                                  nullable: true
                                            nullable: true
                                        nullable: true
                                      podCertificate:
                                        type: object
                                        required: [signerName, keyType]
                                        properties:
                                          certificateChainPath: {type: string}
                                          credentialBundlePath: {type: string}
                                          keyPath: {type: string}
                                          keyType: {type: string}
                                          maxExpirationSeconds: {type: integer, format: int32}
                                          signerName: {type: string}
                                          userAnnotations:
                                            type: object
                                            additionalProperties: {type: string}
                                            nullable: true
                                        nullable: true
                                      secret:
                                        type: object
                                        properties:
                                          items:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [key, path]
                                              properties:
                                                key: {type: string}
                                                mode: {type: integer, format: int32}
                                                path: {type: string}
                                            nullable: true
                                          name: {type: string}
                                          optional: {type: boolean}
                                        nullable: true
                                      serviceAccountToken:
                                        type: object
                                        required: [path]
                                        properties:
                                          audience: {type: string}
                                          expirationSeconds: {type: integer, format: int64}
                                          path: {type: string}
                                        nullable: true
                                  nullable: true
                              nullable: true
                            quobyte:
                              type: object
                              required: [registry, volume]
                              properties:
                                group: {type: string}
                                readOnly: {type: boolean}
                                registry: {type: string}
                                tenant: {type: string}
                                user: {type: string}
                                volume: {type: string}
                              nullable: true
                            rbd:
                              type: object
                              required: [monitors, image]
                              properties:
                                fsType: {type: string}
                                image: {type: string}
                                keyring: {type: string}
                                monitors:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items: {type: string}
                                pool: {type: string}
                                readOnly: {type: boolean}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                                user: {type: string}
                              nullable: true
                            scaleIO:
                              type: object
                              required: [gateway, system, secretRef]
                              properties:
                                fsType: {type: string}
                                gateway: {type: string}
                                protectionDomain: {type: string}
                                readOnly: {type: boolean}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                sslEnabled: {type: boolean}
                                storageMode: {type: string}
                                storagePool: {type: string}
                                system: {type: string}
                                volumeName: {type: string}
                              nullable: true
                            secret:
                              type: object
                              properties:
                                defaultMode: {type: integer, format: int32}
                                items:
                                  type: array
                                  x-kubernetes-list-type: atomic
                                  items:
                                    type: object
                                    required: [key, path]
                                    properties:
                                      key: {type: string}
                                      mode: {type: integer, format: int32}
                                      path: {type: string}
                                  nullable: true
                                optional: {type: boolean}
                                secretName: {type: string}
                              nullable: true
                            storageos:
                              type: object
                              properties:
                                fsType: {type: string}
                                readOnly: {type: boolean}
                                secretRef:
                                  type: object
                                  x-kubernetes-map-type: atomic
                                  properties:
                                    name: {type: string}
                                  nullable: true
                                volumeName: {type: string}
                                volumeNamespace: {type: string}
                              nullable: true
                            vsphereVolume:
                              type: object
                              required: [volumePath]
                              properties:
                                fsType: {type: string}
                                storagePolicyID: {type: string}
                                storagePolicyName: {type: string}
                                volumePath: {type: string}
                              nullable: true
                        nullable: true
                      workloadRef:
                        type: object
                        required: [name, podGroup]
                        properties:
                          name: {type: string}
                          podGroup: {type: string}
                          podGroupReplicaKey: {type: string}
                        nullable: true
                      schedulingGroup:
                        type: object
                        properties:
                          podGroupName: {type: string}
                        nullable: true
                    nullable: true
                description: The pod to run. Changing it starts a rollout.
                required: [spec]
              strategy:
                type: object
                description: How old pods are replaced by new ones.
                x-kubernetes-validations:
                - {rule: 'self.?type.orValue('''') != ''Recreate'' || !has(self.rollingUpdate)', message: rollingUpdate
                    may not be set when type is Recreate}
                properties:
                  type:
                    type: string
                    enum: [RollingUpdate, Recreate]
                    description: '`RollingUpdate`, the default, replaces a few pods at a time. `Recreate`
                      deletes all the old pods before it creates new ones.'
                  rollingUpdate:
                    type: object
                    x-kubernetes-validations:
                    - {rule: '!(has(self.maxSurge) && has(self.maxUnavailable) && self.maxSurge in [dyn(0),
                        dyn(''0%'')] && self.maxUnavailable in [dyn(0), dyn(''0%'')])', message: maxSurge
                        and maxUnavailable may not both be 0}
                    properties:
                      maxSurge: {x-kubernetes-int-or-string: true, minimum: 0, maximum: 2147483647, pattern: '^[0-9]{1,9}%$',
                        description: 'How many pods may exist above `replicas` during a rollout, as a
                          number or as a percentage that is rounded up. The default is 25%.'}
                      maxUnavailable: {x-kubernetes-int-or-string: true, minimum: 0, maximum: 2147483647,
                        pattern: '^([0-9]{1,2}|100)%$', description: 'How many of `replicas` may be unavailable
                          during a rollout, as a number or as a percentage that is rounded down. The default
                          is 25%.'}
              minReadySeconds: {type: integer, format: int32, minimum: 0, description: How long a pod
                  must stay ready to count as available. The default is 0.}
              revisionHistoryLimit: {type: integer, format: int32, minimum: 0, description: How many old
                  revisions to keep. The default is 10.}
              paused: {type: boolean, description: 'Pauses rollouts. The Deployment is still scaled, and
                  lost pods are still replaced.'}
              progressDeadlineSeconds: {type: integer, format: int32, minimum: 1, description: How long
                  a rollout may go without progress before that is reported. It can't run out during an
                  image pull. The default is 600.}
              health:
                type: object
                description: How long a pod may take at each stage of its start. A value that is not set
                  follows the operator's flag.
                properties:
                  healthyDeadlineSeconds: {type: integer, format: int32, minimum: 1, description: How
                      long a pod may take to become ready once its containers have started. Time spent
                      pulling never counts. The default is the operator's `--healthy-deadline`.}
                  imagePullDeadlineSeconds: {type: integer, format: int32, minimum: 1, description: How
                      long a pod may spend pulling images before that is reported. It is also how long
                      an init container may run. The default is the operator's `--image-pull-deadline`.}
                  imageErrorGraceSeconds: {type: integer, format: int32, minimum: 0, description: How
                      long pulls may keep failing before the pod is moved or the image is judged bad.
                      The default is the operator's `--image-error-grace`.}
              rollout:
                type: object
                description: Settings for canaries, automatic reverts and pulling ahead.
                x-kubernetes-validations:
                - {rule: 'self.?canaries.orValue(0) == 0 || !has(self.steps) || size(self.steps) == 0',
                  message: 'canaries is short for a single step, so set either it or steps', fieldPath: .steps}
                - {rule: '!has(self.steps) || self.steps.all(step, !has(step.check) || (has(self.checks)
                    && self.checks.exists(check, check.name == step.check)))', message: a step's check
                    must be the name of one of rollout.checks, fieldPath: .steps}
                properties:
                  canaries: {type: integer, format: int32, minimum: 0, description: How many pods of a
                      new revision run beside the old ones until the revision is promoted. It is short
                      for a single step with that number. The default is 0.}
                  steps:
                    type: array
                    maxItems: 32
                    description: The steps that a new revision takes before it replaces all the old pods.
                      A step with neither `holdSeconds` nor `check` lasts until it is promoted.
                    items:
                      type: object
                      required: [canaries]
                      properties:
                        canaries: {x-kubernetes-int-or-string: true, minimum: 1, maximum: 150000, pattern: '^([1-9][0-9]?|100)%$',
                          description: 'How many pods of the new revision run. A number of pods runs beside
                            the old ones. A percentage of `replicas` is rounded up, and takes the place
                            of old pods.'}
                        holdSeconds: {type: integer, format: int32, minimum: 0, description: How long
                            the step lasts once its canaries have passed.}
                        check: {type: string, minLength: 1, maxLength: 63, description: 'The name of one
                            of `checks`, which runs after the hold. If it succeeds, the rollout goes on.
                            If it fails, the revision is rejected.'}
                  checks:
                    type: array
                    maxItems: 16
                    x-kubernetes-list-type: map
                    x-kubernetes-list-map-keys: [name]
                    description: Templates of the Jobs that check steps.
                    items:
                      type: object
                      required: [name, spec]
                      properties:
                        name: {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$',
                          description: The name by which steps refer to it.}
                        spec:
                          type: object
                          required: [template]
                          description: The spec of a Stowage Job. It may have `template`, `backoffLimit`,
                            `activeDeadlineSeconds`, `runDeadlineSeconds` and `health`, which mean what
                            they do in a Job.
                          properties:
                            template:
                              type: object
                              properties:
                                metadata:
                                  type: object
                                  properties:
                                    annotations:
                                      type: object
                                      nullable: true
                                      additionalProperties: {type: string}
                                    creationTimestamp: {type: string, nullable: true, format: date-time}
                                    finalizers:
                                      type: array
                                      nullable: true
                                      items: {type: string}
                                      x-kubernetes-list-type: atomic
                                    generateName: {type: string}
                                    labels:
                                      type: object
                                      nullable: true
                                      maxProperties: 256
                                      additionalProperties: {type: string, maxLength: 63}
                                    name: {type: string}
                                    namespace: {type: string}
                                  nullable: true
                                spec:
                                  type: object
                                  required: [containers, restartPolicy]
                                  properties:
                                    activeDeadlineSeconds: {type: integer, format: int64}
                                    affinity:
                                      type: object
                                      properties:
                                        nodeAffinity:
                                          type: object
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [weight, preference]
                                                properties:
                                                  preference:
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                    properties:
                                                      matchExpressions:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator:
                                                              type: string
                                                              enum: [DoesNotExist, Exists, Gt, In, Lt,
                                                                NotIn]
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                      matchFields:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator:
                                                              type: string
                                                              enum: [DoesNotExist, Exists, Gt, In, Lt,
                                                                NotIn]
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                  weight: {type: integer, format: int32}
                                              nullable: true
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              type: object
                                              required: [nodeSelectorTerms]
                                              x-kubernetes-map-type: atomic
                                              properties:
                                                nodeSelectorTerms:
                                                  type: array
                                                  x-kubernetes-list-type: atomic
                                                  items:
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                    properties:
                                                      matchExpressions:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator:
                                                              type: string
                                                              enum: [DoesNotExist, Exists, Gt, In, Lt,
                                                                NotIn]
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                      matchFields:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator:
                                                              type: string
                                                              enum: [DoesNotExist, Exists, Gt, In, Lt,
                                                                NotIn]
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                              nullable: true
                                          nullable: true
                                        podAffinity:
                                          type: object
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [weight, podAffinityTerm]
                                                properties:
                                                  podAffinityTerm:
                                                    type: object
                                                    required: [topologyKey]
                                                    properties:
                                                      labelSelector:
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                        properties:
                                                          matchExpressions:
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                            items:
                                                              type: object
                                                              required: [key, operator]
                                                              properties:
                                                                key: {type: string}
                                                                operator: {type: string}
                                                                values:
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                                  items: {type: string}
                                                                  nullable: true
                                                            nullable: true
                                                          matchLabels:
                                                            type: object
                                                            additionalProperties: {type: string}
                                                            nullable: true
                                                        nullable: true
                                                      matchLabelKeys:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                      mismatchLabelKeys:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                      namespaceSelector:
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                        properties:
                                                          matchExpressions:
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                            items:
                                                              type: object
                                                              required: [key, operator]
                                                              properties:
                                                                key: {type: string}
                                                                operator: {type: string}
                                                                values:
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                                  items: {type: string}
                                                                  nullable: true
                                                            nullable: true
                                                          matchLabels:
                                                            type: object
                                                            additionalProperties: {type: string}
                                                            nullable: true
                                                        nullable: true
                                                      namespaces:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                      topologyKey: {type: string}
                                                  weight: {type: integer, format: int32}
                                              nullable: true
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [topologyKey]
                                                properties:
                                                  labelSelector:
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                    properties:
                                                      matchExpressions:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator: {type: string}
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                      matchLabels:
                                                        type: object
                                                        additionalProperties: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  matchLabelKeys:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  mismatchLabelKeys:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  namespaceSelector:
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                    properties:
                                                      matchExpressions:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator: {type: string}
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                      matchLabels:
                                                        type: object
                                                        additionalProperties: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  namespaces:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  topologyKey: {type: string}
                                              nullable: true
                                          nullable: true
                                        podAntiAffinity:
                                          type: object
                                          properties:
                                            preferredDuringSchedulingIgnoredDuringExecution:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [weight, podAffinityTerm]
                                                properties:
                                                  podAffinityTerm:
                                                    type: object
                                                    required: [topologyKey]
                                                    properties:
                                                      labelSelector:
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                        properties:
                                                          matchExpressions:
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                            items:
                                                              type: object
                                                              required: [key, operator]
                                                              properties:
                                                                key: {type: string}
                                                                operator: {type: string}
                                                                values:
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                                  items: {type: string}
                                                                  nullable: true
                                                            nullable: true
                                                          matchLabels:
                                                            type: object
                                                            additionalProperties: {type: string}
                                                            nullable: true
                                                        nullable: true
                                                      matchLabelKeys:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                      mismatchLabelKeys:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                      namespaceSelector:
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                        properties:
                                                          matchExpressions:
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                            items:
                                                              type: object
                                                              required: [key, operator]
                                                              properties:
                                                                key: {type: string}
                                                                operator: {type: string}
                                                                values:
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                                  items: {type: string}
                                                                  nullable: true
                                                            nullable: true
                                                          matchLabels:
                                                            type: object
                                                            additionalProperties: {type: string}
                                                            nullable: true
                                                        nullable: true
                                                      namespaces:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                      topologyKey: {type: string}
                                                  weight: {type: integer, format: int32}
                                              nullable: true
                                            requiredDuringSchedulingIgnoredDuringExecution:
                                              type: array
                                              x-kubernetes-list-type: atomic
                                              items:
                                                type: object
                                                required: [topologyKey]
                                                properties:
                                                  labelSelector:
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                    properties:
                                                      matchExpressions:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator: {type: string}
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                      matchLabels:
                                                        type: object
                                                        additionalProperties: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  matchLabelKeys:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  mismatchLabelKeys:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  namespaceSelector:
                                                    type: object
                                                    x-kubernetes-map-type: atomic
                                                    properties:
                                                      matchExpressions:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [key, operator]
                                                          properties:
                                                            key: {type: string}
                                                            operator: {type: string}
                                                            values:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items: {type: string}
                                                              nullable: true
                                                        nullable: true
                                                      matchLabels:
                                                        type: object
                                                        additionalProperties: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  namespaces:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  topologyKey: {type: string}
                                              nullable: true
                                          nullable: true
                                      nullable: true
                                    automountServiceAccountToken: {type: boolean}
                                    containers:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [name]
                                      items:
                                        type: object
                                        required: [name]
                                        properties:
                                          args:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          command:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          env:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [name]
                                              properties:
                                                name: {type: string}
                                                value: {type: string}
                                                valueFrom:
                                                  type: object
                                                  properties:
                                                    configMapKeyRef:
                                                      type: object
                                                      required: [key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                    fieldRef:
                                                      type: object
                                                      required: [fieldPath]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        apiVersion: {type: string}
                                                        fieldPath: {type: string}
                                                      nullable: true
                                                    fileKeyRef:
                                                      type: object
                                                      required: [volumeName, path, key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        optional: {type: boolean}
                                                        path: {type: string}
                                                        volumeName: {type: string}
                                                      nullable: true
                                                    resourceFieldRef:
                                                      type: object
                                                      required: [resource]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        containerName: {type: string}
                                                        divisor:
                                                          x-kubernetes-preserve-unknown-fields: true
                                                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                          minimum: 0
                                                          minItems: 1
                                                          maxItems: 0
                                                          minProperties: 1
                                                          maxProperties: 0
                                                          not:
                                                            enum: [true, false]
                                                        resource: {type: string}
                                                      nullable: true
                                                    secretKeyRef:
                                                      type: object
                                                      required: [key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                  nullable: true
                                            nullable: true
                                          envFrom:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              properties:
                                                configMapRef:
                                                  type: object
                                                  properties:
                                                    name: {type: string}
                                                    optional: {type: boolean}
                                                  nullable: true
                                                prefix: {type: string}
                                                secretRef:
                                                  type: object
                                                  properties:
                                                    name: {type: string}
                                                    optional: {type: boolean}
                                                  nullable: true
                                            nullable: true
                                          image: {type: string}
                                          imagePullPolicy:
                                            type: string
                                            enum: ['', Always, IfNotPresent, Never]
                                          lifecycle:
                                            type: object
                                            properties:
                                              postStart:
                                                type: object
                                                properties:
                                                  exec:
                                                    type: object
                                                    properties:
                                                      command:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  httpGet:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      httpHeaders:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [name, value]
                                                          properties:
                                                            name: {type: string}
                                                            value: {type: string}
                                                        nullable: true
                                                      path: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                      scheme:
                                                        type: string
                                                        enum: ['', HTTP, HTTPS]
                                                    nullable: true
                                                  sleep:
                                                    type: object
                                                    required: [seconds]
                                                    properties:
                                                      seconds: {type: integer, format: int64}
                                                    nullable: true
                                                  tcpSocket:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                    nullable: true
                                                nullable: true
                                              preStop:
                                                type: object
                                                properties:
                                                  exec:
                                                    type: object
                                                    properties:
                                                      command:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  httpGet:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      httpHeaders:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [name, value]
                                                          properties:
                                                            name: {type: string}
                                                            value: {type: string}
                                                        nullable: true
                                                      path: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                      scheme:
                                                        type: string
                                                        enum: ['', HTTP, HTTPS]
                                                    nullable: true
                                                  sleep:
                                                    type: object
                                                    required: [seconds]
                                                    properties:
                                                      seconds: {type: integer, format: int64}
                                                    nullable: true
                                                  tcpSocket:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                    nullable: true
                                                nullable: true
                                              stopSignal:
                                                type: string
                                                enum: ['', SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD,
                                                  SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT,
                                                  SIGKILL, SIGPIPE, SIGPOLL, SIGPROF, SIGPWR, SIGQUIT,
                                                  SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11, SIGRTMAX-12,
                                                  SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4,
                                                  SIGRTMAX-5, SIGRTMAX-6, SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9,
                                                  SIGRTMIN, SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12,
                                                  SIGRTMIN+13, SIGRTMIN+14, SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3,
                                                  SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6, SIGRTMIN+7, SIGRTMIN+8,
                                                  SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS, SIGTERM,
                                                  SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1,
                                                  SIGUSR2, SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]
                                            nullable: true
                                          livenessProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          name: {type: string}
                                          ports:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [containerPort]
                                              properties:
                                                containerPort: {type: integer, format: int32}
                                                hostIP: {type: string}
                                                hostPort: {type: integer, format: int32}
                                                name: {type: string}
                                                protocol:
                                                  type: string
                                                  enum: ['', SCTP, TCP, UDP]
                                            nullable: true
                                          readinessProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          resizePolicy:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [resourceName, restartPolicy]
                                              properties:
                                                resourceName: {type: string}
                                                restartPolicy: {type: string}
                                            nullable: true
                                          resources:
                                            type: object
                                            properties:
                                              claims:
                                                type: array
                                                x-kubernetes-list-type: map
                                                x-kubernetes-list-map-keys: [name]
                                                items:
                                                  type: object
                                                  required: [name]
                                                  properties:
                                                    name: {type: string}
                                                    request: {type: string}
                                                nullable: true
                                              limits:
                                                type: object
                                                additionalProperties:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                  minimum: 0
                                                  minItems: 1
                                                  maxItems: 0
                                                  minProperties: 1
                                                  maxProperties: 0
                                                  not:
                                                    enum: [true, false]
                                                nullable: true
                                              requests:
                                                type: object
                                                additionalProperties:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                  minimum: 0
                                                  minItems: 1
                                                  maxItems: 0
                                                  minProperties: 1
                                                  maxProperties: 0
                                                  not:
                                                    enum: [true, false]
                                                nullable: true
                                            nullable: true
                                          restartPolicy: {type: string}
                                          restartPolicyRules:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [action]
                                              properties:
                                                action: {type: string}
                                                exitCodes:
                                                  type: object
                                                  required: [operator]
                                                  properties:
                                                    operator: {type: string}
                                                    values:
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                      items: {type: integer, format: int32}
                                                      nullable: true
                                                  nullable: true
                                            nullable: true
                                          securityContext:
                                            type: object
                                            properties:
                                              allowPrivilegeEscalation: {type: boolean}
                                              appArmorProfile:
                                                type: object
                                                required: [type]
                                                properties:
                                                  localhostProfile: {type: string}
                                                  type:
                                                    type: string
                                                    enum: [Localhost, RuntimeDefault, Unconfined]
                                                nullable: true
                                              capabilities:
                                                type: object
                                                properties:
                                                  add:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  drop:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              privileged: {type: boolean}
                                              procMount:
                                                type: string
                                                enum: ['', Default, Unmasked]
                                              readOnlyRootFilesystem: {type: boolean}
                                              runAsGroup: {type: integer, format: int64}
                                              runAsNonRoot: {type: boolean}
                                              runAsUser: {type: integer, format: int64}
                                              seLinuxOptions:
                                                type: object
                                                properties:
                                                  level: {type: string}
                                                  role: {type: string}
                                                  type: {type: string}
                                                  user: {type: string}
                                                nullable: true
                                              seccompProfile:
                                                type: object
                                                required: [type]
                                                properties:
                                                  localhostProfile: {type: string}
                                                  type:
                                                    type: string
                                                    enum: [Localhost, RuntimeDefault, Unconfined]
                                                nullable: true
                                              windowsOptions:
                                                type: object
                                                properties:
                                                  gmsaCredentialSpec: {type: string}
                                                  gmsaCredentialSpecName: {type: string}
                                                  hostProcess: {type: boolean}
                                                  runAsUserName: {type: string}
                                                nullable: true
                                            nullable: true
                                          startupProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          stdin: {type: boolean}
                                          stdinOnce: {type: boolean}
                                          terminationMessagePath: {type: string}
                                          terminationMessagePolicy:
                                            type: string
                                            enum: ['', FallbackToLogsOnError, File]
                                          tty: {type: boolean}
                                          volumeDevices:
                                            type: array
                                            x-kubernetes-list-type: map
                                            x-kubernetes-list-map-keys: [devicePath]
                                            items:
                                              type: object
                                              required: [name, devicePath]
                                              properties:
                                                devicePath: {type: string}
                                                name: {type: string}
                                            nullable: true
                                          volumeMounts:
                                            type: array
                                            x-kubernetes-list-type: map
                                            x-kubernetes-list-map-keys: [mountPath]
                                            items:
                                              type: object
                                              required: [name, mountPath]
                                              properties:
                                                mountPath: {type: string}
                                                mountPropagation:
                                                  type: string
                                                  enum: ['', Bidirectional, HostToContainer, None]
                                                name: {type: string}
                                                readOnly: {type: boolean}
                                                recursiveReadOnly: {type: string}
                                                subPath: {type: string}
                                                subPathExpr: {type: string}
                                            nullable: true
                                          workingDir: {type: string}
                                      minItems: 1
                                    dnsConfig:
                                      type: object
                                      properties:
                                        nameservers:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                        options:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        searches:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: string}
                                          nullable: true
                                      nullable: true
                                    dnsPolicy:
                                      type: string
                                      enum: ['', ClusterFirst, ClusterFirstWithHostNet, Default, None]
                                    enableServiceLinks: {type: boolean}
                                    ephemeralContainers:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [name]
                                      items:
                                        type: object
                                        required: [name]
                                        properties:
                                          args:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          command:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          env:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [name]
                                              properties:
                                                name: {type: string}
                                                value: {type: string}
                                                valueFrom:
                                                  type: object
                                                  properties:
                                                    configMapKeyRef:
                                                      type: object
                                                      required: [key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                    fieldRef:
                                                      type: object
                                                      required: [fieldPath]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        apiVersion: {type: string}
                                                        fieldPath: {type: string}
                                                      nullable: true
                                                    fileKeyRef:
                                                      type: object
                                                      required: [volumeName, path, key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        optional: {type: boolean}
                                                        path: {type: string}
                                                        volumeName: {type: string}
                                                      nullable: true
                                                    resourceFieldRef:
                                                      type: object
                                                      required: [resource]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        containerName: {type: string}
                                                        divisor:
                                                          x-kubernetes-preserve-unknown-fields: true
                                                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                          minimum: 0
                                                          minItems: 1
                                                          maxItems: 0
                                                          minProperties: 1
                                                          maxProperties: 0
                                                          not:
                                                            enum: [true, false]
                                                        resource: {type: string}
                                                      nullable: true
                                                    secretKeyRef:
                                                      type: object
                                                      required: [key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                  nullable: true
                                            nullable: true
                                          envFrom:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              properties:
                                                configMapRef:
                                                  type: object
                                                  properties:
                                                    name: {type: string}
                                                    optional: {type: boolean}
                                                  nullable: true
                                                prefix: {type: string}
                                                secretRef:
                                                  type: object
                                                  properties:
                                                    name: {type: string}
                                                    optional: {type: boolean}
                                                  nullable: true
                                            nullable: true
                                          image: {type: string}
                                          imagePullPolicy:
                                            type: string
                                            enum: ['', Always, IfNotPresent, Never]
                                          lifecycle:
                                            type: object
                                            properties:
                                              postStart:
                                                type: object
                                                properties:
                                                  exec:
                                                    type: object
                                                    properties:
                                                      command:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  httpGet:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      httpHeaders:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [name, value]
                                                          properties:
                                                            name: {type: string}
                                                            value: {type: string}
                                                        nullable: true
                                                      path: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                      scheme:
                                                        type: string
                                                        enum: ['', HTTP, HTTPS]
                                                    nullable: true
                                                  sleep:
                                                    type: object
                                                    required: [seconds]
                                                    properties:
                                                      seconds: {type: integer, format: int64}
                                                    nullable: true
                                                  tcpSocket:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                    nullable: true
                                                nullable: true
                                              preStop:
                                                type: object
                                                properties:
                                                  exec:
                                                    type: object
                                                    properties:
                                                      command:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  httpGet:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      httpHeaders:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [name, value]
                                                          properties:
                                                            name: {type: string}
                                                            value: {type: string}
                                                        nullable: true
                                                      path: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                      scheme:
                                                        type: string
                                                        enum: ['', HTTP, HTTPS]
                                                    nullable: true
                                                  sleep:
                                                    type: object
                                                    required: [seconds]
                                                    properties:
                                                      seconds: {type: integer, format: int64}
                                                    nullable: true
                                                  tcpSocket:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                    nullable: true
                                                nullable: true
                                              stopSignal:
                                                type: string
                                                enum: ['', SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD,
                                                  SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT,
                                                  SIGKILL, SIGPIPE, SIGPOLL, SIGPROF, SIGPWR, SIGQUIT,
                                                  SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11, SIGRTMAX-12,
                                                  SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4,
                                                  SIGRTMAX-5, SIGRTMAX-6, SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9,
                                                  SIGRTMIN, SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12,
                                                  SIGRTMIN+13, SIGRTMIN+14, SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3,
                                                  SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6, SIGRTMIN+7, SIGRTMIN+8,
                                                  SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS, SIGTERM,
                                                  SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1,
                                                  SIGUSR2, SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]
                                            nullable: true
                                          livenessProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          name: {type: string}
                                          ports:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [containerPort]
                                              properties:
                                                containerPort: {type: integer, format: int32}
                                                hostIP: {type: string}
                                                hostPort: {type: integer, format: int32}
                                                name: {type: string}
                                                protocol:
                                                  type: string
                                                  enum: ['', SCTP, TCP, UDP]
                                            nullable: true
                                          readinessProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          resizePolicy:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [resourceName, restartPolicy]
                                              properties:
                                                resourceName: {type: string}
                                                restartPolicy: {type: string}
                                            nullable: true
                                          resources:
                                            type: object
                                            properties:
                                              claims:
                                                type: array
                                                x-kubernetes-list-type: map
                                                x-kubernetes-list-map-keys: [name]
                                                items:
                                                  type: object
                                                  required: [name]
                                                  properties:
                                                    name: {type: string}
                                                    request: {type: string}
                                                nullable: true
                                              limits:
                                                type: object
                                                additionalProperties:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                  minimum: 0
                                                  minItems: 1
                                                  maxItems: 0
                                                  minProperties: 1
                                                  maxProperties: 0
                                                  not:
                                                    enum: [true, false]
                                                nullable: true
                                              requests:
                                                type: object
                                                additionalProperties:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                  minimum: 0
                                                  minItems: 1
                                                  maxItems: 0
                                                  minProperties: 1
                                                  maxProperties: 0
                                                  not:
                                                    enum: [true, false]
                                                nullable: true
                                            nullable: true
                                          restartPolicy: {type: string}
                                          restartPolicyRules:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [action]
                                              properties:
                                                action: {type: string}
                                                exitCodes:
                                                  type: object
                                                  required: [operator]
                                                  properties:
                                                    operator: {type: string}
                                                    values:
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                      items: {type: integer, format: int32}
                                                      nullable: true
                                                  nullable: true
                                            nullable: true
                                          securityContext:
                                            type: object
                                            properties:
                                              allowPrivilegeEscalation: {type: boolean}
                                              appArmorProfile:
                                                type: object
                                                required: [type]
                                                properties:
                                                  localhostProfile: {type: string}
                                                  type:
                                                    type: string
                                                    enum: [Localhost, RuntimeDefault, Unconfined]
                                                nullable: true
                                              capabilities:
                                                type: object
                                                properties:
                                                  add:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  drop:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              privileged: {type: boolean}
                                              procMount:
                                                type: string
                                                enum: ['', Default, Unmasked]
                                              readOnlyRootFilesystem: {type: boolean}
                                              runAsGroup: {type: integer, format: int64}
                                              runAsNonRoot: {type: boolean}
                                              runAsUser: {type: integer, format: int64}
                                              seLinuxOptions:
                                                type: object
                                                properties:
                                                  level: {type: string}
                                                  role: {type: string}
                                                  type: {type: string}
                                                  user: {type: string}
                                                nullable: true
                                              seccompProfile:
                                                type: object
                                                required: [type]
                                                properties:
                                                  localhostProfile: {type: string}
                                                  type:
                                                    type: string
                                                    enum: [Localhost, RuntimeDefault, Unconfined]
                                                nullable: true
                                              windowsOptions:
                                                type: object
                                                properties:
                                                  gmsaCredentialSpec: {type: string}
                                                  gmsaCredentialSpecName: {type: string}
                                                  hostProcess: {type: boolean}
                                                  runAsUserName: {type: string}
                                                nullable: true
                                            nullable: true
                                          startupProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          stdin: {type: boolean}
                                          stdinOnce: {type: boolean}
                                          targetContainerName: {type: string}
                                          terminationMessagePath: {type: string}
                                          terminationMessagePolicy:
                                            type: string
                                            enum: ['', FallbackToLogsOnError, File]
                                          tty: {type: boolean}
                                          volumeDevices:
                                            type: array
                                            x-kubernetes-list-type: map
                                            x-kubernetes-list-map-keys: [devicePath]
                                            items:
                                              type: object
                                              required: [name, devicePath]
                                              properties:
                                                devicePath: {type: string}
                                                name: {type: string}
                                            nullable: true
                                          volumeMounts:
                                            type: array
                                            x-kubernetes-list-type: map
                                            x-kubernetes-list-map-keys: [mountPath]
                                            items:
                                              type: object
                                              required: [name, mountPath]
                                              properties:
                                                mountPath: {type: string}
                                                mountPropagation:
                                                  type: string
                                                  enum: ['', Bidirectional, HostToContainer, None]
                                                name: {type: string}
                                                readOnly: {type: boolean}
                                                recursiveReadOnly: {type: string}
                                                subPath: {type: string}
                                                subPathExpr: {type: string}
                                            nullable: true
                                          workingDir: {type: string}
                                      nullable: true
                                    hostAliases:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [ip]
                                        properties:
                                          hostnames:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          ip: {type: string}
                                      nullable: true
                                    hostIPC: {type: boolean}
                                    hostNetwork: {type: boolean}
                                    hostPID: {type: boolean}
                                    hostUsers: {type: boolean}
                                    hostname: {type: string}
                                    hostnameOverride: {type: string}
                                    imagePullSecrets:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        x-kubernetes-map-type: atomic
                                        properties:
                                          name: {type: string}
                                      nullable: true
                                    initContainers:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [name]
                                      items:
                                        type: object
                                        required: [name]
                                        properties:
                                          args:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          command:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          env:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [name]
                                              properties:
                                                name: {type: string}
                                                value: {type: string}
                                                valueFrom:
                                                  type: object
                                                  properties:
                                                    configMapKeyRef:
                                                      type: object
                                                      required: [key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                    fieldRef:
                                                      type: object
                                                      required: [fieldPath]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        apiVersion: {type: string}
                                                        fieldPath: {type: string}
                                                      nullable: true
                                                    fileKeyRef:
                                                      type: object
                                                      required: [volumeName, path, key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        optional: {type: boolean}
                                                        path: {type: string}
                                                        volumeName: {type: string}
                                                      nullable: true
                                                    resourceFieldRef:
                                                      type: object
                                                      required: [resource]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        containerName: {type: string}
                                                        divisor:
                                                          x-kubernetes-preserve-unknown-fields: true
                                                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                          minimum: 0
                                                          minItems: 1
                                                          maxItems: 0
                                                          minProperties: 1
                                                          maxProperties: 0
                                                          not:
                                                            enum: [true, false]
                                                        resource: {type: string}
                                                      nullable: true
                                                    secretKeyRef:
                                                      type: object
                                                      required: [key]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        key: {type: string}
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                  nullable: true
                                            nullable: true
                                          envFrom:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              properties:
                                                configMapRef:
                                                  type: object
                                                  properties:
                                                    name: {type: string}
                                                    optional: {type: boolean}
                                                  nullable: true
                                                prefix: {type: string}
                                                secretRef:
                                                  type: object
                                                  properties:
                                                    name: {type: string}
                                                    optional: {type: boolean}
                                                  nullable: true
                                            nullable: true
                                          image: {type: string}
                                          imagePullPolicy:
                                            type: string
                                            enum: ['', Always, IfNotPresent, Never]
                                          lifecycle:
                                            type: object
                                            properties:
                                              postStart:
                                                type: object
                                                properties:
                                                  exec:
                                                    type: object
                                                    properties:
                                                      command:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  httpGet:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      httpHeaders:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [name, value]
                                                          properties:
                                                            name: {type: string}
                                                            value: {type: string}
                                                        nullable: true
                                                      path: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                      scheme:
                                                        type: string
                                                        enum: ['', HTTP, HTTPS]
                                                    nullable: true
                                                  sleep:
                                                    type: object
                                                    required: [seconds]
                                                    properties:
                                                      seconds: {type: integer, format: int64}
                                                    nullable: true
                                                  tcpSocket:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                    nullable: true
                                                nullable: true
                                              preStop:
                                                type: object
                                                properties:
                                                  exec:
                                                    type: object
                                                    properties:
                                                      command:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items: {type: string}
                                                        nullable: true
                                                    nullable: true
                                                  httpGet:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      httpHeaders:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: object
                                                          required: [name, value]
                                                          properties:
                                                            name: {type: string}
                                                            value: {type: string}
                                                        nullable: true
                                                      path: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                      scheme:
                                                        type: string
                                                        enum: ['', HTTP, HTTPS]
                                                    nullable: true
                                                  sleep:
                                                    type: object
                                                    required: [seconds]
                                                    properties:
                                                      seconds: {type: integer, format: int64}
                                                    nullable: true
                                                  tcpSocket:
                                                    type: object
                                                    required: [port]
                                                    properties:
                                                      host: {type: string}
                                                      port: {x-kubernetes-int-or-string: true}
                                                    nullable: true
                                                nullable: true
                                              stopSignal:
                                                type: string
                                                enum: ['', SIGABRT, SIGALRM, SIGBUS, SIGCHLD, SIGCLD,
                                                  SIGCONT, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGIO, SIGIOT,
                                                  SIGKILL, SIGPIPE, SIGPOLL, SIGPROF, SIGPWR, SIGQUIT,
                                                  SIGRTMAX, SIGRTMAX-1, SIGRTMAX-10, SIGRTMAX-11, SIGRTMAX-12,
                                                  SIGRTMAX-13, SIGRTMAX-14, SIGRTMAX-2, SIGRTMAX-3, SIGRTMAX-4,
                                                  SIGRTMAX-5, SIGRTMAX-6, SIGRTMAX-7, SIGRTMAX-8, SIGRTMAX-9,
                                                  SIGRTMIN, SIGRTMIN+1, SIGRTMIN+10, SIGRTMIN+11, SIGRTMIN+12,
                                                  SIGRTMIN+13, SIGRTMIN+14, SIGRTMIN+15, SIGRTMIN+2, SIGRTMIN+3,
                                                  SIGRTMIN+4, SIGRTMIN+5, SIGRTMIN+6, SIGRTMIN+7, SIGRTMIN+8,
                                                  SIGRTMIN+9, SIGSEGV, SIGSTKFLT, SIGSTOP, SIGSYS, SIGTERM,
                                                  SIGTRAP, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGUSR1,
                                                  SIGUSR2, SIGVTALRM, SIGWINCH, SIGXCPU, SIGXFSZ]
                                            nullable: true
                                          livenessProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          name: {type: string}
                                          ports:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [containerPort]
                                              properties:
                                                containerPort: {type: integer, format: int32}
                                                hostIP: {type: string}
                                                hostPort: {type: integer, format: int32}
                                                name: {type: string}
                                                protocol:
                                                  type: string
                                                  enum: ['', SCTP, TCP, UDP]
                                            nullable: true
                                          readinessProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          resizePolicy:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [resourceName, restartPolicy]
                                              properties:
                                                resourceName: {type: string}
                                                restartPolicy: {type: string}
                                            nullable: true
                                          resources:
                                            type: object
                                            properties:
                                              claims:
                                                type: array
                                                x-kubernetes-list-type: map
                                                x-kubernetes-list-map-keys: [name]
                                                items:
                                                  type: object
                                                  required: [name]
                                                  properties:
                                                    name: {type: string}
                                                    request: {type: string}
                                                nullable: true
                                              limits:
                                                type: object
                                                additionalProperties:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                  minimum: 0
                                                  minItems: 1
                                                  maxItems: 0
                                                  minProperties: 1
                                                  maxProperties: 0
                                                  not:
                                                    enum: [true, false]
                                                nullable: true
                                              requests:
                                                type: object
                                                additionalProperties:
                                                  x-kubernetes-preserve-unknown-fields: true
                                                  pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                  minimum: 0
                                                  minItems: 1
                                                  maxItems: 0
                                                  minProperties: 1
                                                  maxProperties: 0
                                                  not:
                                                    enum: [true, false]
                                                nullable: true
                                            nullable: true
                                          restartPolicy: {type: string}
                                          restartPolicyRules:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items:
                                              type: object
                                              required: [action]
                                              properties:
                                                action: {type: string}
                                                exitCodes:
                                                  type: object
                                                  required: [operator]
                                                  properties:
                                                    operator: {type: string}
                                                    values:
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                      items: {type: integer, format: int32}
                                                      nullable: true
                                                  nullable: true
                                            nullable: true
                                          securityContext:
                                            type: object
                                            properties:
                                              allowPrivilegeEscalation: {type: boolean}
                                              appArmorProfile:
                                                type: object
                                                required: [type]
                                                properties:
                                                  localhostProfile: {type: string}
                                                  type:
                                                    type: string
                                                    enum: [Localhost, RuntimeDefault, Unconfined]
                                                nullable: true
                                              capabilities:
                                                type: object
                                                properties:
                                                  add:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                  drop:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              privileged: {type: boolean}
                                              procMount:
                                                type: string
                                                enum: ['', Default, Unmasked]
                                              readOnlyRootFilesystem: {type: boolean}
                                              runAsGroup: {type: integer, format: int64}
                                              runAsNonRoot: {type: boolean}
                                              runAsUser: {type: integer, format: int64}
                                              seLinuxOptions:
                                                type: object
                                                properties:
                                                  level: {type: string}
                                                  role: {type: string}
                                                  type: {type: string}
                                                  user: {type: string}
                                                nullable: true
                                              seccompProfile:
                                                type: object
                                                required: [type]
                                                properties:
                                                  localhostProfile: {type: string}
                                                  type:
                                                    type: string
                                                    enum: [Localhost, RuntimeDefault, Unconfined]
                                                nullable: true
                                              windowsOptions:
                                                type: object
                                                properties:
                                                  gmsaCredentialSpec: {type: string}
                                                  gmsaCredentialSpecName: {type: string}
                                                  hostProcess: {type: boolean}
                                                  runAsUserName: {type: string}
                                                nullable: true
                                            nullable: true
                                          startupProbe:
                                            type: object
                                            properties:
                                              exec:
                                                type: object
                                                properties:
                                                  command:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items: {type: string}
                                                    nullable: true
                                                nullable: true
                                              failureThreshold: {type: integer, format: int32}
                                              grpc:
                                                type: object
                                                required: [port]
                                                properties:
                                                  port: {type: integer, format: int32}
                                                  service: {type: string}
                                                nullable: true
                                              httpGet:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  httpHeaders:
                                                    type: array
                                                    x-kubernetes-list-type: atomic
                                                    items:
                                                      type: object
                                                      required: [name, value]
                                                      properties:
                                                        name: {type: string}
                                                        value: {type: string}
                                                    nullable: true
                                                  path: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                  scheme:
                                                    type: string
                                                    enum: ['', HTTP, HTTPS]
                                                nullable: true
                                              initialDelaySeconds: {type: integer, format: int32}
                                              periodSeconds: {type: integer, format: int32}
                                              successThreshold: {type: integer, format: int32}
                                              tcpSocket:
                                                type: object
                                                required: [port]
                                                properties:
                                                  host: {type: string}
                                                  port: {x-kubernetes-int-or-string: true}
                                                nullable: true
                                              terminationGracePeriodSeconds: {type: integer, format: int64}
                                              timeoutSeconds: {type: integer, format: int32}
                                            nullable: true
                                          stdin: {type: boolean}
                                          stdinOnce: {type: boolean}
                                          terminationMessagePath: {type: string}
                                          terminationMessagePolicy:
                                            type: string
                                            enum: ['', FallbackToLogsOnError, File]
                                          tty: {type: boolean}
                                          volumeDevices:
                                            type: array
                                            x-kubernetes-list-type: map
                                            x-kubernetes-list-map-keys: [devicePath]
                                            items:
                                              type: object
                                              required: [name, devicePath]
                                              properties:
                                                devicePath: {type: string}
                                                name: {type: string}
                                            nullable: true
                                          volumeMounts:
                                            type: array
                                            x-kubernetes-list-type: map
                                            x-kubernetes-list-map-keys: [mountPath]
                                            items:
                                              type: object
                                              required: [name, mountPath]
                                              properties:
                                                mountPath: {type: string}
                                                mountPropagation:
                                                  type: string
                                                  enum: ['', Bidirectional, HostToContainer, None]
                                                name: {type: string}
                                                readOnly: {type: boolean}
                                                recursiveReadOnly: {type: string}
                                                subPath: {type: string}
                                                subPathExpr: {type: string}
                                            nullable: true
                                          workingDir: {type: string}
                                      nullable: true
                                    nodeName: {type: string}
                                    nodeSelector:
                                      type: object
                                      x-kubernetes-map-type: atomic
                                      additionalProperties: {type: string}
                                      nullable: true
                                    os:
                                      type: object
                                      required: [name]
                                      properties:
                                        name: {type: string}
                                      nullable: true
                                    overhead:
                                      type: object
                                      additionalProperties:
                                        x-kubernetes-preserve-unknown-fields: true
                                        pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                        minimum: 0
                                        minItems: 1
                                        maxItems: 0
                                        minProperties: 1
                                        maxProperties: 0
                                        not:
                                          enum: [true, false]
                                      nullable: true
                                    preemptionPolicy:
                                      type: string
                                      enum: ['', Never, PreemptLowerPriority]
                                    priority: {type: integer, format: int32}
                                    priorityClassName: {type: string}
                                    readinessGates:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        required: [conditionType]
                                        properties:
                                          conditionType: {type: string}
                                      nullable: true
                                    resourceClaims:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [name]
                                      items:
                                        type: object
                                        required: [name]
                                        properties:
                                          name: {type: string}
                                          resourceClaimName: {type: string}
                                          resourceClaimTemplateName: {type: string}
                                      nullable: true
                                    resources:
                                      type: object
                                      properties:
                                        claims:
                                          type: array
                                          x-kubernetes-list-type: map
                                          x-kubernetes-list-map-keys: [name]
                                          items:
                                            type: object
                                            required: [name]
                                            properties:
                                              name: {type: string}
                                              request: {type: string}
                                          nullable: true
                                        limits:
                                          type: object
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                            minimum: 0
                                            minItems: 1
                                            maxItems: 0
                                            minProperties: 1
                                            maxProperties: 0
                                            not:
                                              enum: [true, false]
                                          nullable: true
                                        requests:
                                          type: object
                                          additionalProperties:
                                            x-kubernetes-preserve-unknown-fields: true
                                            pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                            minimum: 0
                                            minItems: 1
                                            maxItems: 0
                                            minProperties: 1
                                            maxProperties: 0
                                            not:
                                              enum: [true, false]
                                          nullable: true
                                      nullable: true
                                    restartPolicy:
                                      type: string
                                      enum: [Never, OnFailure]
                                    runtimeClassName: {type: string}
                                    schedulerName: {type: string}
                                    schedulingGates:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [name]
                                      items:
                                        type: object
                                        required: [name]
                                        properties:
                                          name: {type: string}
                                      nullable: true
                                    securityContext:
                                      type: object
                                      properties:
                                        appArmorProfile:
                                          type: object
                                          required: [type]
                                          properties:
                                            localhostProfile: {type: string}
                                            type:
                                              type: string
                                              enum: [Localhost, RuntimeDefault, Unconfined]
                                          nullable: true
                                        fsGroup: {type: integer, format: int64}
                                        fsGroupChangePolicy:
                                          type: string
                                          enum: ['', Always, OnRootMismatch]
                                        runAsGroup: {type: integer, format: int64}
                                        runAsNonRoot: {type: boolean}
                                        runAsUser: {type: integer, format: int64}
                                        seLinuxChangePolicy: {type: string}
                                        seLinuxOptions:
                                          type: object
                                          properties:
                                            level: {type: string}
                                            role: {type: string}
                                            type: {type: string}
                                            user: {type: string}
                                          nullable: true
                                        seccompProfile:
                                          type: object
                                          required: [type]
                                          properties:
                                            localhostProfile: {type: string}
                                            type:
                                              type: string
                                              enum: [Localhost, RuntimeDefault, Unconfined]
                                          nullable: true
                                        supplementalGroups:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items: {type: integer, format: int64}
                                          nullable: true
                                        supplementalGroupsPolicy:
                                          type: string
                                          enum: ['', Merge, Strict]
                                        sysctls:
                                          type: array
                                          x-kubernetes-list-type: atomic
                                          items:
                                            type: object
                                            required: [name, value]
                                            properties:
                                              name: {type: string}
                                              value: {type: string}
                                          nullable: true
                                        windowsOptions:
                                          type: object
                                          properties:
                                            gmsaCredentialSpec: {type: string}
                                            gmsaCredentialSpecName: {type: string}
                                            hostProcess: {type: boolean}
                                            runAsUserName: {type: string}
                                          nullable: true
                                      nullable: true
                                    serviceAccount: {type: string}
                                    serviceAccountName: {type: string}
                                    setHostnameAsFQDN: {type: boolean}
                                    shareProcessNamespace: {type: boolean}
                                    subdomain: {type: string}
                                    terminationGracePeriodSeconds: {type: integer, format: int64}
                                    tolerations:
                                      type: array
                                      x-kubernetes-list-type: atomic
                                      items:
                                        type: object
                                        properties:
                                          effect:
                                            type: string
                                            enum: ['', NoExecute, NoSchedule, PreferNoSchedule]
                                          key: {type: string}
                                          operator:
                                            type: string
                                            enum: ['', Equal, Exists, Gt, Lt]
                                          tolerationSeconds: {type: integer, format: int64}
                                          value: {type: string}
                                      nullable: true
                                    topologySpreadConstraints:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [topologyKey, whenUnsatisfiable]
                                      items:
                                        type: object
                                        required: [maxSkew, topologyKey, whenUnsatisfiable]
                                        properties:
                                          labelSelector:
                                            type: object
                                            x-kubernetes-map-type: atomic
                                            properties:
                                              matchExpressions:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items:
                                                  type: object
                                                  required: [key, operator]
                                                  properties:
                                                    key: {type: string}
                                                    operator: {type: string}
                                                    values:
                                                      type: array
                                                      x-kubernetes-list-type: atomic
                                                      items: {type: string}
                                                      nullable: true
                                                nullable: true
                                              matchLabels:
                                                type: object
                                                additionalProperties: {type: string}
                                                nullable: true
                                            nullable: true
                                          matchLabelKeys:
                                            type: array
                                            x-kubernetes-list-type: atomic
                                            items: {type: string}
                                            nullable: true
                                          maxSkew: {type: integer, format: int32}
                                          minDomains: {type: integer, format: int32}
                                          nodeAffinityPolicy:
                                            type: string
                                            enum: ['', Honor, Ignore]
                                          nodeTaintsPolicy:
                                            type: string
                                            enum: ['', Honor, Ignore]
                                          topologyKey: {type: string}
                                          whenUnsatisfiable:
                                            type: string
                                            enum: [DoNotSchedule, ScheduleAnyway]
                                      nullable: true
                                    volumes:
                                      type: array
                                      x-kubernetes-list-type: map
                                      x-kubernetes-list-map-keys: [name]
                                      items:
                                        type: object
                                        required: [name]
                                        properties:
                                          awsElasticBlockStore:
                                            type: object
                                            required: [volumeID]
                                            properties:
                                              fsType: {type: string}
                                              partition: {type: integer, format: int32}
                                              readOnly: {type: boolean}
                                              volumeID: {type: string}
                                            nullable: true
                                          azureDisk:
                                            type: object
                                            required: [diskName, diskURI]
                                            properties:
                                              cachingMode:
                                                type: string
                                                enum: ['', None, ReadOnly, ReadWrite]
                                              diskName: {type: string}
                                              diskURI: {type: string}
                                              fsType: {type: string}
                                              kind:
                                                type: string
                                                enum: ['', Dedicated, Managed, Shared]
                                              readOnly: {type: boolean}
                                            nullable: true
                                          azureFile:
                                            type: object
                                            required: [secretName, shareName]
                                            properties:
                                              readOnly: {type: boolean}
                                              secretName: {type: string}
                                              shareName: {type: string}
                                            nullable: true
                                          cephfs:
                                            type: object
                                            required: [monitors]
                                            properties:
                                              monitors:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                              path: {type: string}
                                              readOnly: {type: boolean}
                                              secretFile: {type: string}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                              user: {type: string}
                                            nullable: true
                                          cinder:
                                            type: object
                                            required: [volumeID]
                                            properties:
                                              fsType: {type: string}
                                              readOnly: {type: boolean}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                              volumeID: {type: string}
                                            nullable: true
                                          configMap:
                                            type: object
                                            properties:
                                              defaultMode: {type: integer, format: int32}
                                              items:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items:
                                                  type: object
                                                  required: [key, path]
                                                  properties:
                                                    key: {type: string}
                                                    mode: {type: integer, format: int32}
                                                    path: {type: string}
                                                nullable: true
                                              name: {type: string}
                                              optional: {type: boolean}
                                            nullable: true
                                          csi:
                                            type: object
                                            required: [driver]
                                            properties:
                                              driver: {type: string}
                                              fsType: {type: string}
                                              nodePublishSecretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                              readOnly: {type: boolean}
                                              volumeAttributes:
                                                type: object
                                                additionalProperties: {type: string}
                                                nullable: true
                                            nullable: true
                                          downwardAPI:
                                            type: object
                                            properties:
                                              defaultMode: {type: integer, format: int32}
                                              items:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items:
                                                  type: object
                                                  required: [path]
                                                  properties:
                                                    fieldRef:
                                                      type: object
                                                      required: [fieldPath]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        apiVersion: {type: string}
                                                        fieldPath: {type: string}
                                                      nullable: true
                                                    mode: {type: integer, format: int32}
                                                    path: {type: string}
                                                    resourceFieldRef:
                                                      type: object
                                                      required: [resource]
                                                      x-kubernetes-map-type: atomic
                                                      properties:
                                                        containerName: {type: string}
                                                        divisor:
                                                          x-kubernetes-preserve-unknown-fields: true
                                                          pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                          minimum: 0
                                                          minItems: 1
                                                          maxItems: 0
                                                          minProperties: 1
                                                          maxProperties: 0
                                                          not:
                                                            enum: [true, false]
                                                        resource: {type: string}
                                                      nullable: true
                                                nullable: true
                                            nullable: true
                                          emptyDir:
                                            type: object
                                            properties:
                                              medium: {type: string}
                                              sizeLimit:
                                                x-kubernetes-preserve-unknown-fields: true
                                                pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                minimum: 0
                                                minItems: 1
                                                maxItems: 0
                                                minProperties: 1
                                                maxProperties: 0
                                                not:
                                                  enum: [true, false]
                                            nullable: true
                                          ephemeral:
                                            type: object
                                            properties:
                                              volumeClaimTemplate:
                                                type: object
                                                required: [spec]
                                                properties:
                                                  metadata:
                                                    type: object
                                                    properties:
                                                      annotations:
                                                        type: object
                                                        nullable: true
                                                        additionalProperties: {type: string}
                                                      creationTimestamp: {type: string, nullable: true,
                                                        format: date-time}
                                                      finalizers:
                                                        type: array
                                                        nullable: true
                                                        items: {type: string}
                                                        x-kubernetes-list-type: atomic
                                                      generateName: {type: string}
                                                      labels:
                                                        type: object
                                                        nullable: true
                                                        maxProperties: 256
                                                        additionalProperties: {type: string, maxLength: 63}
                                                      name: {type: string}
                                                      namespace: {type: string}
                                                    nullable: true
                                                  spec:
                                                    type: object
                                                    properties:
                                                      accessModes:
                                                        type: array
                                                        x-kubernetes-list-type: atomic
                                                        items:
                                                          type: string
                                                          enum: [ReadOnlyMany, ReadWriteMany, ReadWriteOnce,
                                                            ReadWriteOncePod]
                                                        nullable: true
                                                      dataSource:
                                                        type: object
                                                        required: [kind, name]
                                                        x-kubernetes-map-type: atomic
                                                        properties:
                                                          apiGroup: {type: string}
                                                          kind: {type: string}
                                                          name: {type: string}
                                                        nullable: true
                                                      dataSourceRef:
                                                        type: object
                                                        required: [kind, name]
                                                        properties:
                                                          apiGroup: {type: string}
                                                          kind: {type: string}
                                                          name: {type: string}
                                                          namespace: {type: string}
                                                        nullable: true
                                                      resources:
                                                        type: object
                                                        properties:
                                                          limits:
                                                            type: object
                                                            additionalProperties:
                                                              x-kubernetes-preserve-unknown-fields: true
                                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                              minimum: 0
                                                              minItems: 1
                                                              maxItems: 0
                                                              minProperties: 1
                                                              maxProperties: 0
                                                              not:
                                                                enum: [true, false]
                                                            nullable: true
                                                          requests:
                                                            type: object
                                                            additionalProperties:
                                                              x-kubernetes-preserve-unknown-fields: true
                                                              pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                              minimum: 0
                                                              minItems: 1
                                                              maxItems: 0
                                                              minProperties: 1
                                                              maxProperties: 0
                                                              not:
                                                                enum: [true, false]
                                                            nullable: true
                                                        nullable: true
                                                      selector:
                                                        type: object
                                                        x-kubernetes-map-type: atomic
                                                        properties:
                                                          matchExpressions:
                                                            type: array
                                                            x-kubernetes-list-type: atomic
                                                            items:
                                                              type: object
                                                              required: [key, operator]
                                                              properties:
                                                                key: {type: string}
                                                                operator: {type: string}
                                                                values:
                                                                  type: array
                                                                  x-kubernetes-list-type: atomic
                                                                  items: {type: string}
                                                                  nullable: true
                                                            nullable: true
                                                          matchLabels:
                                                            type: object
                                                            additionalProperties: {type: string}
                                                            nullable: true
                                                        nullable: true
                                                      storageClassName: {type: string}
                                                      volumeAttributesClassName: {type: string}
                                                      volumeMode:
                                                        type: string
                                                        enum: ['', Block, Filesystem]
                                                      volumeName: {type: string}
                                                nullable: true
                                            nullable: true
                                          fc:
                                            type: object
                                            properties:
                                              fsType: {type: string}
                                              lun: {type: integer, format: int32}
                                              readOnly: {type: boolean}
                                              targetWWNs:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                              wwids:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                            nullable: true
                                          flexVolume:
                                            type: object
                                            required: [driver]
                                            properties:
                                              driver: {type: string}
                                              fsType: {type: string}
                                              options:
                                                type: object
                                                additionalProperties: {type: string}
                                                nullable: true
                                              readOnly: {type: boolean}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                            nullable: true
                                          flocker:
                                            type: object
                                            properties:
                                              datasetName: {type: string}
                                              datasetUUID: {type: string}
                                            nullable: true
                                          gcePersistentDisk:
                                            type: object
                                            required: [pdName]
                                            properties:
                                              fsType: {type: string}
                                              partition: {type: integer, format: int32}
                                              pdName: {type: string}
                                              readOnly: {type: boolean}
                                            nullable: true
                                          gitRepo:
                                            type: object
                                            required: [repository]
                                            properties:
                                              directory: {type: string}
                                              repository: {type: string}
                                              revision: {type: string}
                                            nullable: true
                                          glusterfs:
                                            type: object
                                            required: [endpoints, path]
                                            properties:
                                              endpoints: {type: string}
                                              path: {type: string}
                                              readOnly: {type: boolean}
                                            nullable: true
                                          hostPath:
                                            type: object
                                            required: [path]
                                            properties:
                                              path: {type: string}
                                              type:
                                                type: string
                                                enum: ['', BlockDevice, CharDevice, Directory, DirectoryOrCreate,
                                                  File, FileOrCreate, Socket]
                                            nullable: true
                                          image:
                                            type: object
                                            properties:
                                              pullPolicy:
                                                type: string
                                                enum: ['', Always, IfNotPresent, Never]
                                              reference: {type: string}
                                            nullable: true
                                          iscsi:
                                            type: object
                                            required: [targetPortal, iqn, lun]
                                            properties:
                                              chapAuthDiscovery: {type: boolean}
                                              chapAuthSession: {type: boolean}
                                              fsType: {type: string}
                                              initiatorName: {type: string}
                                              iqn: {type: string}
                                              iscsiInterface: {type: string}
                                              lun: {type: integer, format: int32}
                                              portals:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                                nullable: true
                                              readOnly: {type: boolean}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                              targetPortal: {type: string}
                                            nullable: true
                                          name: {type: string}
                                          nfs:
                                            type: object
                                            required: [server, path]
                                            properties:
                                              path: {type: string}
                                              readOnly: {type: boolean}
                                              server: {type: string}
                                            nullable: true
                                          persistentVolumeClaim:
                                            type: object
                                            required: [claimName]
                                            properties:
                                              claimName: {type: string}
                                              readOnly: {type: boolean}
                                            nullable: true
                                          photonPersistentDisk:
                                            type: object
                                            required: [pdID]
                                            properties:
                                              fsType: {type: string}
                                              pdID: {type: string}
                                            nullable: true
                                          portworxVolume:
                                            type: object
                                            required: [volumeID]
                                            properties:
                                              fsType: {type: string}
                                              readOnly: {type: boolean}
                                              volumeID: {type: string}
                                            nullable: true
                                          projected:
                                            type: object
                                            properties:
                                              defaultMode: {type: integer, format: int32}
                                              sources:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items:
                                                  type: object
                                                  properties:
                                                    clusterTrustBundle:
                                                      type: object
                                                      required: [path]
                                                      properties:
                                                        labelSelector:
                                                          type: object
                                                          x-kubernetes-map-type: atomic
                                                          properties:
                                                            matchExpressions:
                                                              type: array
                                                              x-kubernetes-list-type: atomic
                                                              items:
                                                                type: object
                                                                required: [key, operator]
                                                                properties:
                                                                  key: {type: string}
                                                                  operator: {type: string}
                                                                  values:
                                                                    type: array
                                                                    x-kubernetes-list-type: atomic
                                                                    items: {type: string}
                                                                    nullable: true
                                                              nullable: true
                                                            matchLabels:
                                                              type: object
                                                              additionalProperties: {type: string}
                                                              nullable: true
                                                          nullable: true
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                        path: {type: string}
                                                        signerName: {type: string}
                                                      nullable: true
                                                    configMap:
                                                      type: object
                                                      properties:
                                                        items:
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                          items:
                                                            type: object
                                                            required: [key, path]
                                                            properties:
                                                              key: {type: string}
                                                              mode: {type: integer, format: int32}
                                                              path: {type: string}
                                                          nullable: true
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                    downwardAPI:
                                                      type: object
                                                      properties:
                                                        items:
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                          items:
                                                            type: object
                                                            required: [path]
                                                            properties:
                                                              fieldRef:
                                                                type: object
                                                                required: [fieldPath]
                                                                x-kubernetes-map-type: atomic
                                                                properties:
                                                                  apiVersion: {type: string}
                                                                  fieldPath: {type: string}
                                                                nullable: true
                                                              mode: {type: integer, format: int32}
                                                              path: {type: string}
                                                              resourceFieldRef:
                                                                type: object
                                                                required: [resource]
                                                                x-kubernetes-map-type: atomic
                                                                properties:
                                                                  containerName: {type: string}
                                                                  divisor:
                                                                    x-kubernetes-preserve-unknown-fields: true
                                                                    pattern: ^[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]{1,3})?$
                                                                    minimum: 0
                                                                    minItems: 1
                                                                    maxItems: 0
                                                                    minProperties: 1
                                                                    maxProperties: 0
                                                                    not:
                                                                      enum: [true, false]
                                                                  resource: {type: string}
                                                                nullable: true
                                                          nullable: true
                                                      nullable: true
                                                    podCertificate:
                                                      type: object
                                                      required: [signerName, keyType]
                                                      properties:
                                                        certificateChainPath: {type: string}
                                                        credentialBundlePath: {type: string}
                                                        keyPath: {type: string}
                                                        keyType: {type: string}
                                                        maxExpirationSeconds: {type: integer, format: int32}
                                                        signerName: {type: string}
                                                        userAnnotations:
                                                          type: object
                                                          additionalProperties: {type: string}
                                                          nullable: true
                                                      nullable: true
                                                    secret:
                                                      type: object
                                                      properties:
                                                        items:
                                                          type: array
                                                          x-kubernetes-list-type: atomic
                                                          items:
                                                            type: object
                                                            required: [key, path]
                                                            properties:
                                                              key: {type: string}
                                                              mode: {type: integer, format: int32}
                                                              path: {type: string}
                                                          nullable: true
                                                        name: {type: string}
                                                        optional: {type: boolean}
                                                      nullable: true
                                                    serviceAccountToken:
                                                      type: object
                                                      required: [path]
                                                      properties:
                                                        audience: {type: string}
                                                        expirationSeconds: {type: integer, format: int64}
                                                        path: {type: string}
                                                      nullable: true
                                                nullable: true
                                            nullable: true
                                          quobyte:
                                            type: object
                                            required: [registry, volume]
                                            properties:
                                              group: {type: string}
                                              readOnly: {type: boolean}
                                              registry: {type: string}
                                              tenant: {type: string}
                                              user: {type: string}
                                              volume: {type: string}
                                            nullable: true
                                          rbd:
                                            type: object
                                            required: [monitors, image]
                                            properties:
                                              fsType: {type: string}
                                              image: {type: string}
                                              keyring: {type: string}
                                              monitors:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items: {type: string}
                                              pool: {type: string}
                                              readOnly: {type: boolean}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                              user: {type: string}
                                            nullable: true
                                          scaleIO:
                                            type: object
                                            required: [gateway, system, secretRef]
                                            properties:
                                              fsType: {type: string}
                                              gateway: {type: string}
                                              protectionDomain: {type: string}
                                              readOnly: {type: boolean}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                              sslEnabled: {type: boolean}
                                              storageMode: {type: string}
                                              storagePool: {type: string}
                                              system: {type: string}
                                              volumeName: {type: string}
                                            nullable: true
                                          secret:
                                            type: object
                                            properties:
                                              defaultMode: {type: integer, format: int32}
                                              items:
                                                type: array
                                                x-kubernetes-list-type: atomic
                                                items:
                                                  type: object
                                                  required: [key, path]
                                                  properties:
                                                    key: {type: string}
                                                    mode: {type: integer, format: int32}
                                                    path: {type: string}
                                                nullable: true
                                              optional: {type: boolean}
                                              secretName: {type: string}
                                            nullable: true
                                          storageos:
                                            type: object
                                            properties:
                                              fsType: {type: string}
                                              readOnly: {type: boolean}
                                              secretRef:
                                                type: object
                                                x-kubernetes-map-type: atomic
                                                properties:
                                                  name: {type: string}
                                                nullable: true
                                              volumeName: {type: string}
                                              volumeNamespace: {type: string}
                                            nullable: true
                                          vsphereVolume:
                                            type: object
                                            required: [volumePath]
                                            properties:
                                              fsType: {type: string}
                                              storagePolicyID: {type: string}
                                              storagePolicyName: {type: string}
                                              volumePath: {type: string}
                                            nullable: true
                                      nullable: true
                                    workloadRef:
                                      type: object
                                      required: [name, podGroup]
                                      properties:
                                        name: {type: string}
                                        podGroup: {type: string}
                                        podGroupReplicaKey: {type: string}
                                      nullable: true
                                    schedulingGroup:
                                      type: object
                                      properties:
                                        podGroupName: {type: string}
                                      nullable: true
                                  nullable: true
                              required: [spec]
                            backoffLimit: {type: integer, format: int32, minimum: 0}
                            activeDeadlineSeconds: {type: integer, format: int64, minimum: 0}
                            runDeadlineSeconds: {type: integer, format: int64, minimum: 1}
                            health:
                              type: object
                              description: How long a pod may take at each stage of its start. A value
                                that is not set follows the operator's flag.
                              properties:
                                healthyDeadlineSeconds: {type: integer, format: int32, minimum: 1, description: How
                                    long a pod may take to become ready once its containers have started.
                                    Time spent pulling never counts. The default is the operator's `--healthy-deadline`.}
                                imagePullDeadlineSeconds: {type: integer, format: int32, minimum: 1, description: How
                                    long a pod may spend pulling images before that is reported. It is
                                    also how long an init container may run. The default is the operator's
                                    `--image-pull-deadline`.}
                                imageErrorGraceSeconds: {type: integer, format: int32, minimum: 0, description: How
                                    long pulls may keep failing before the pod is moved or the image is
                                    judged bad. The default is the operator's `--image-error-grace`.}
                  autoPromote: {type: boolean, description: 'Promotes each step that would wait for a
                      promotion, once all its canaries have stayed available, without a restart, for `minReadySeconds`
                      and a short proving time.'}
                  autoRevert: {type: boolean, description: 'When a new revision is rejected, returns the
                      pods to the last revision that worked. `spec` is not changed. With this setting,
                      a rollout is complete only once its revision is proven.'}
                  pullAhead: {type: boolean, description: 'Pulls a new revision''s images on the nodes
                      that its pods will go to, and stops no available pod before that is done. The default
                      is the operator''s `--pull-ahead`, which is on.'}
              placement:
                type: object
                description: How pods are laid out on nodes.
                properties:
                  strategy:
                    type: string
                    enum: [Pack, Spread]
                    description: '`Pack` uses the fewest nodes. `Spread` takes the emptiest node. The
                      default is the operator''s `--placement-strategy`, which is `Pack` unless it is
                      set.'
          status:
            type: object
            default: {observedGeneration: -1}
            properties:
              observedGeneration: {type: integer, format: int64, description: The generation that this
                  status describes. It is -1 until Stowage has seen the object.}
              replicas: {type: integer, format: int32, description: The number of pods that are neither
                  finished nor terminating.}
              updatedReplicas: {type: integer, format: int32, description: The number of pods that have
                  the current `spec.template`.}
              readyReplicas: {type: integer, format: int32, description: The number of pods that are ready.}
              availableReplicas: {type: integer, format: int32, description: The number of pods that have
                  been ready for `minReadySeconds`.}
              unavailableReplicas: {type: integer, format: int32, description: How many more pods have
                  to become available.}
              terminatingReplicas: {type: integer, format: int32, description: The number of pods that
                  are being deleted.}
              collisionCount: {type: integer, format: int32, description: 'This is never set, because
                  the names of revisions do not collide.'}
              selector: {type: string, description: '`spec.selector` written as a string, which autoscalers
                  read.'}
              images: {type: string, description: 'The images of the pods that exist, separated by commas.
                  After a revert they differ from those in `spec`.'}
              conditions:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
                items:
                  type: object
                  required: [type, status]
                  properties:
                    type: {type: string}
                    status: {type: string}
                    reason: {type: string}
                    message: {type: string}
                    lastProbeTime: {type: string, format: date-time}
                    lastUpdateTime: {type: string, format: date-time}
                    lastTransitionTime: {type: string, format: date-time}
                description: '`Available`, `Progressing` and `ReplicaFailure` mean what they do in `apps/v1`.
                  `Ready`, `Reconciling` and `Stalled` are for `kubectl wait`, Helm and Flux.'
              state: {type: string, description: 'The state of the Deployment in one word, such as `Pulling`,
                  `AwaitingPromotion`, `Complete` or `Reverted`.'}
              waitingFor:
                type: object
                description: The pod that delays the Deployment the most.
                properties:
                  pod: {type: string}
                  node: {type: string}
                  image: {type: string}
                  stage: {type: string, description: 'How far the pod has come, such as `Fetching` or
                      `Starting`.'}
                  since: {type: string, format: date-time, description: When the deadline of this stage
                      began to run.}
                  spentAtLeast: {type: string, description: 'The time that has passed since then, rounded
                      down to one of a few steps so that the status rarely changes.'}
                  allowed: {type: string, description: How long the pod may stay at this stage.}
                  cause: {type: string, description: The cause that the kubelet or the scheduler gave.}
              pullAhead:
                type: object
                description: How far the new images have been pulled ahead. It is set only while old pods
                  are left.
                properties:
                  nodes: {type: integer, format: int32, description: The number of nodes that have new
                      pods or are expected to get some.}
                  nodesWithImages: {type: integer, format: int32, description: How many of those have
                      the images.}
                  waitingFor:
                    type: array
                    description: The first five of the nodes that are still pulling.
                    items: {type: string}
              rollout:
                type: object
                description: The progress of the latest rollout. A revision is named by the `pod-template-hash`
                  label of its pods.
                properties:
                  revision: {type: string, description: The revision that is being rolled out.}
                  revisionNumber: {type: integer, format: int64, description: The number of that revision
                      in the history.}
                  stableRevision: {type: string, description: The old revision that runs beside the canaries.
                      It is unset once they are promoted.}
                  step: {type: integer, format: int32, description: 'Which of `spec.rollout.steps` the
                      rollout is at, counted from 1.'}
                  holdStartTime: {type: string, format: date-time, description: When the hold of that
                      step began.}
                  revertsTo: {type: string, description: 'The revision that a revert returns the pods
                      to, if that is not `provenRevision`.'}
                  provenRevision: {type: string, description: The last revision that was fully rolled
                      out and stayed available. A revert returns to it unless `revertsTo` names another.}
                  rejection: {type: string, description: 'Why `revision` was reverted, if it was.'}
                  availableTime: {type: string, format: date-time, description: When all the pods of `revision`
                      were first available.}
                  completionTime: {type: string, format: date-time, description: 'When the rollout was
                      first reported as complete. With `autoRevert`, that is when the revision was proven.'}
                  lastProgressTime: {type: string, format: date-time, description: When the rollout last
                      made progress. The progress deadline runs from this time.}
                  hasRun: {type: boolean}
                  promotionIsStale: {type: boolean}
                  bestProgress: {type: integer, format: int64}
                  sizedFor: {type: integer, format: int32}
                  sizes:
                    type: array
                    description: How many pods each revision should have now.
                    items:
                      type: object
                      properties:
                        revision: {type: string}
                        replicas: {type: integer, format: int32}
                  displacement:
                    type: object
                    description: When old pods that served nothing were last deleted to make room for
                      new ones, and how often their replacements were too.
                    properties:
                      lastTime: {type: string, format: date-time}
                      repeats: {type: integer, format: int32}
              clockOffsetSeconds: {type: integer, format: int32, description: How far the times in this
                  status are ahead of the API server's clock. It is set only if that clock has jumped
                  while a deadline was running.}
              health:
                type: object
                description: What Stowage remembers about slow, failing and moved pods, so that a restart
                  of the operator changes no decision.
                properties:
                  passedBefore: {type: string, format: date-time}
                  pods:
                    type: array
                    items:
                      type: object
                      properties:
                        uid: {type: string}
                        firstStart: {type: string, format: date-time}
                        stuckSince: {type: string, format: date-time}
                        nodeNotReady: {type: boolean}
                        nodeReturned: {type: string, format: date-time}
                        pull:
                          type: object
                          properties:
                            image: {type: string}
                            cause: {type: string}
                            fault: {type: string}
                            firstFailure: {type: string, format: date-time}
                            lastFailure: {type: string, format: date-time}
                            backingOff: {type: boolean}
                  moves:
                    type: array
                    items:
                      type: object
                      properties:
                        uid: {type: string}
                        node: {type: string}
                        stage: {type: string}
                        time: {type: string, format: date-time}
                  confirmedMoves:
                    type: array
                    items:
                      type: object
                      properties:
                        uid: {type: string}
                        node: {type: string}
                        stage: {type: string}
                        time: {type: string, format: date-time}
