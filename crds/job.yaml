# Generated from hack/crds/job.yaml by `make crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: jobs.stowage.dev}
spec:
  group: stowage.dev
  scope: Namespaced
  names:
    kind: Job
    listKind: JobList
    plural: jobs
    singular: job
    shortNames: [sjob]
    categories: [all, stowage]
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - {name: Status, type: string, jsonPath: '.status.conditions[?(@.type=="Reconciling")].reason'}
    - {name: Completions, type: string, jsonPath: .status.progress}
    - {name: Active, type: integer, jsonPath: .status.active}
    - {name: Failed, type: integer, jsonPath: .status.failed}
    - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
    - {name: Images, type: string, priority: 1, jsonPath: '.spec.template.spec.containers[*].image'}
    - {name: Message, type: string, priority: 1, jsonPath: '.status.conditions[?(@.type=="Reconciling")].message'}
    schema:
      openAPIV3Schema:
        type: object
        description: Runs pods until enough of them have succeeded.
        required: [spec]
        x-kubernetes-validations:
        - {rule: 'self.spec.template == oldSelf.spec.template || (oldSelf.spec.?suspend.orValue(false)
            && (!oldSelf.?status.?startTime.hasValue() || (oldSelf.status.?active.orValue(0) == 0 && has(oldSelf.status.conditions)
            && oldSelf.status.conditions.exists(c, c.type == ''Suspended'' && c.status == ''True''))))',
          fieldPath: .spec.template, message: 'field is immutable, unless the Job is suspended and has
            no active pod'}
        - {rule: 'self.spec.?completionMode.orValue('''') != ''Indexed'' || self.spec.?completions.orValue(1)
            == 0 || (!self.metadata.name.contains(''.'') && size(self.metadata.name) + size(string(self.spec.?completions.orValue(1)
            - 1)) < 63)', message: 'an Indexed Job''s pods have the hostname NAME-INDEX, which must have
            no dot and at most 63 characters'}
        properties:
          apiVersion: {type: string}
          kind: {type: string}
          metadata:
            type: object
            properties:
              name: {type: string, maxLength: 63}
          spec:
            type: object
            required: [template]
            x-kubernetes-validations:
            - {rule: 'self.?completionMode.orValue('''') != ''Indexed'' || has(self.completions) || !has(self.parallelism)',
              fieldPath: .completions, message: is required when completionMode is Indexed}
            - {rule: 'self.?completionMode.orValue('''') != ''Indexed'' || self.?parallelism.orValue(1)
                <= 100000', fieldPath: .parallelism, message: must be at most 100000 when completionMode
                is Indexed}
            - {rule: 'self.?parallelism.orValue(1) <= 150000 || self.?completions.orValue(150001) <= 150000',
              fieldPath: .parallelism, message: at most 150000 pods may run at once}
            - {rule: 'self.?completionMode.orValue('''') == ''Indexed'' || !(has(self.backoffLimitPerIndex)
                || has(self.successPolicy))', message: backoffLimitPerIndex and successPolicy require
                completionMode Indexed}
            - {rule: '!has(self.maxFailedIndexes) || (has(self.backoffLimitPerIndex) && self.maxFailedIndexes
                <= self.?completions.orValue(1))', fieldPath: .maxFailedIndexes, message: 'requires backoffLimitPerIndex,
                and must be at most completions'}
            - {rule: '!has(self.backoffLimitPerIndex) || self.?completions.orValue(1) <= 100000 || (self.?maxFailedIndexes.orValue(10001)
                <= 10000 && self.?parallelism.orValue(1) <= 10000)', message: 'with backoffLimitPerIndex
                and over 100000 completions, maxFailedIndexes must be set, and it and parallelism must
                be at most 10000'}
            - {rule: '!has(self.podFailurePolicy) || self.template.spec.restartPolicy == ''Never''', fieldPath: .podFailurePolicy,
              message: requires restartPolicy Never}
            - {rule: '!has(self.podFailurePolicy) || self.?podReplacementPolicy.orValue(''Failed'') ==
                ''Failed''', fieldPath: .podReplacementPolicy, message: must be Failed when there is a
                podFailurePolicy}
            - {rule: '!has(self.podFailurePolicy) || has(self.backoffLimitPerIndex) || self.podFailurePolicy.rules.all(rule,
                rule.action != ''FailIndex'')', fieldPath: .podFailurePolicy, message: the action FailIndex
                requires backoffLimitPerIndex}
            - {rule: '!has(self.podFailurePolicy) || self.podFailurePolicy.rules.all(rule, !has(rule.onExitCodes)
                || !has(rule.onExitCodes.containerName) || self.template.spec.containers.exists(c, c.name
                == rule.onExitCodes.containerName) || (has(self.template.spec.initContainers) && self.template.spec.initContainers.exists(c,
                c.name == rule.onExitCodes.containerName)))', fieldPath: .podFailurePolicy, message: containerName
                must name a container of the template}
            - {rule: '!has(self.successPolicy) || self.successPolicy.rules.all(rule, rule.?succeededCount.orValue(0)
                <= self.?completions.orValue(1))', fieldPath: .successPolicy, message: succeededCount
                must be at most completions}
            - {rule: '!has(self.successPolicy) || self.successPolicy.rules.all(rule, !has(rule.succeededIndexes)
                || !rule.succeededIndexes.matches(''[0-9]$'') || int(rule.succeededIndexes.find(''[0-9]+$''))
                < self.?completions.orValue(1))', fieldPath: .successPolicy, message: succeededIndexes
                must be below completions}
            - {rule: 'has(self.selector) == self.?manualSelector.orValue(false)', fieldPath: .selector,
              message: 'must be set if manualSelector is true, and only then'}
            - {rule: '!has(self.selector) || !has(self.selector.matchLabels) || self.selector.matchLabels.all(key,
                has(self.template.metadata) && has(self.template.metadata.labels) && key in self.template.metadata.labels
                && self.template.metadata.labels[key] == self.selector.matchLabels[key])', message: the
                selector must match the template's labels}
            - {rule: '!has(self.selector) || !has(self.selector.matchExpressions) || self.selector.matchExpressions.all(term,
                (term.operator in [''In'', ''Exists'']) == (has(self.template.metadata) && has(self.template.metadata.labels)
                && term.key in self.template.metadata.labels && (term.operator in [''Exists'', ''DoesNotExist'']
                || (has(term.values) && self.template.metadata.labels[term.key] in term.values))))', message: the
                selector's expressions must match the template's labels}
            - {rule: '!has(self.backoffLimitPerIndex) || self.?parallelism.orValue(1) <= 25000 || self.?completions.orValue(1)
                <= 25000', fieldPath: .parallelism, message: 'must be at most 25000 with backoffLimitPerIndex,
                or the status could outgrow what the server stores'}
            - {rule: '!self.?placement.?gang.orValue(false) || (self.template.spec.?schedulerName.orValue('''')
                in ['''', ''default-scheduler'', ''stowage''] && self.template.spec.?nodeName.orValue('''')
                == '''' && !has(self.template.spec.schedulingGroup) && !has(self.template.spec.workloadRef)
                && (!has(self.template.spec.resourceClaims) || size(self.template.spec.resourceClaims)
                == 0))', message: 'a gang''s pods must be Stowage''s to place, with no other schedulerName,
                nodeName, schedulingGroup, workloadRef or resourceClaims'}
            - {rule: '!has(self.placement) || self.placement.?gang.orValue(false) || !(has(self.placement.topology)
                || has(self.placement.gangRestart))', fieldPath: .placement, message: topology and gangRestart
                require gang to be true}
            - {rule: 'self.?placement.?gangRestart.orValue('''') != ''Whole'' || self.template.spec.restartPolicy
                == ''Never''', fieldPath: .placement.gangRestart, message: 'Whole requires restartPolicy
                Never, since a container that restarts in place fails no pod'}
            - {rule: 'self.?completions.orValue(has(self.parallelism) ? -1 : 1) == oldSelf.?completions.orValue(has(oldSelf.parallelism)
                ? -1 : 1) || (self.?completionMode.orValue('''') == ''Indexed'' && self.?completions.orValue(1)
                == self.?parallelism.orValue(1))', fieldPath: .completions, message: 'can change only
                in an Indexed Job, and only to equal parallelism; to add parallelism to a Job that had
                neither field, also set completions to 1'}
            - {rule: '(self.?completionMode.orValue('''') == ''Indexed'') == (oldSelf.?completionMode.orValue('''')
                == ''Indexed'')', fieldPath: .completionMode, message: field is immutable}
            - {rule: 'has(self.selector) ? has(oldSelf.selector) && self.selector == oldSelf.selector
                : !has(oldSelf.selector)', fieldPath: .selector, message: field is immutable}
            - {rule: 'has(self.podFailurePolicy) ? has(oldSelf.podFailurePolicy) && self.podFailurePolicy
                == oldSelf.podFailurePolicy : !has(oldSelf.podFailurePolicy)', fieldPath: .podFailurePolicy,
              message: field is immutable}
            - {rule: 'has(self.successPolicy) ? has(oldSelf.successPolicy) && self.successPolicy == oldSelf.successPolicy
                : !has(oldSelf.successPolicy)', fieldPath: .successPolicy, message: field is immutable}
            - {rule: 'has(self.backoffLimitPerIndex) ? has(oldSelf.backoffLimitPerIndex) && self.backoffLimitPerIndex
                == oldSelf.backoffLimitPerIndex : !has(oldSelf.backoffLimitPerIndex)', fieldPath: .backoffLimitPerIndex,
              message: field is immutable}
            - {rule: 'has(self.managedBy) ? has(oldSelf.managedBy) && self.managedBy == oldSelf.managedBy
                : !has(oldSelf.managedBy)', fieldPath: .managedBy, message: field is immutable}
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
                        maxItems: 1024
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
                        maxItems: 1024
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
                description: The pod to run.
                required: [spec]
              parallelism: {type: integer, format: int32, minimum: 0, description: How many pods may run
                  at the same time. The default is 1.}
              completions: {type: integer, format: int32, minimum: 0, description: 'How many pods must
                  succeed. If only `parallelism` is set, the first success ends the Job. If neither is
                  set, the default is 1.'}
              completionMode:
                type: string
                enum: [NonIndexed, Indexed]
                description: '`Indexed` gives each pod an index below `completions`, and needs one success
                  for each.'
              backoffLimit: {type: integer, format: int32, minimum: 0, description: How many pod failures
                  are retried before the Job fails. The default is 6.}
              backoffLimitPerIndex: {type: integer, format: int32, minimum: 0, description: How many pod
                  failures are retried for each index.}
              maxFailedIndexes: {type: integer, format: int32, minimum: 0, maximum: 100000, description: How
                  many indexes may fail before the Job stops.}
              activeDeadlineSeconds: {type: integer, format: int64, minimum: 0, description: How long
                  the Job may take from `status.startTime`. This includes waiting for a node and pulling
                  images.}
              runDeadlineSeconds: {type: integer, format: int64, minimum: 1, description: How long the
                  Job may take from the start of its first app container. This leaves out the first wait
                  for a node and the first pull.}
              podFailurePolicy:
                type: object
                required: [rules]
                properties:
                  rules:
                    type: array
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      required: [action]
                      properties:
                        action:
                          type: string
                          enum: [Count, FailIndex, FailJob, Ignore]
                        onExitCodes:
                          type: object
                          required: [operator, values]
                          properties:
                            containerName: {type: string, maxLength: 63}
                            operator:
                              type: string
                              enum: [In, NotIn]
                            values:
                              type: array
                              x-kubernetes-list-type: set
                              items: {type: integer, format: int32}
                              minItems: 1
                              maxItems: 255
                          nullable: true
                          x-kubernetes-validations:
                          - {rule: self.operator != 'In' || !(0 in self.values), message: values must
                              not hold 0 with the operator In}
                          - {rule: self.values.isSorted(), message: values must be in rising order}
                        onPodConditions:
                          type: array
                          x-kubernetes-list-type: atomic
                          items:
                            type: object
                            required: [type]
                            properties:
                              status:
                                type: string
                                enum: ['', 'True', 'False', Unknown]
                              type: {type: string, minLength: 1, maxLength: 317}
                          nullable: true
                          maxItems: 20
                      x-kubernetes-validations:
                      - {rule: has(self.onExitCodes) != (has(self.onPodConditions) && size(self.onPodConditions)
                          > 0), message: needs either onExitCodes or onPodConditions}
                    maxItems: 20
                description: Decides what to do about a failed pod, from its exit codes or conditions.
                  The first rule that matches wins.
              successPolicy:
                type: object
                required: [rules]
                properties:
                  rules:
                    type: array
                    x-kubernetes-list-type: atomic
                    items:
                      type: object
                      properties:
                        succeededCount: {type: integer, format: int32, minimum: 0}
                        succeededIndexes: {type: string, maxLength: 65536, pattern: '^[0-9]{1,10}(-[0-9]{1,10})?(,[0-9]{1,10}(-[0-9]{1,10})?)*$'}
                      x-kubernetes-validations:
                      - {rule: has(self.succeededCount) || has(self.succeededIndexes), message: needs
                          succeededCount or succeededIndexes}
                    minItems: 1
                    maxItems: 20
                description: Says which indexes must succeed for an Indexed Job to succeed.
              podReplacementPolicy:
                type: string
                enum: [TerminatingOrFailed, Failed]
                description: Whether a terminating pod is replaced at once, or only when it has ended.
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
                description: Selects this Job's pods by their labels. It requires `manualSelector`.
              manualSelector: {type: boolean, description: Makes the Job use `selector` instead of generated
                  labels.}
              suspend: {type: boolean, description: 'Suspends the Job. Its active pods are deleted without
                  being counted, and no new ones are created.'}
              ttlSecondsAfterFinished: {type: integer, format: int32, minimum: 0, description: How long
                  a finished Job and its pods are kept.}
              managedBy: {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9/._~%!$&''()*+,;=:-]+$',
                description: 'The controller that manages this Job. Stowage manages it if the value is
                  unset, `stowage.dev/job-controller` or `kubernetes.io/job-controller`.'}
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
                  gang: {type: boolean, description: 'Makes the pods that run at the same time a gang:
                      either all of them get a node, or none does.'}
                  gangRestart:
                    type: string
                    enum: [Member, Whole]
                    description: What starts again when a member of the gang fails. The default is `Member`.
                      `Whole` replaces all the members, and counts one failure.
                  topology:
                    type: object
                    description: Keeps the gang in one topology domain, such as a rack.
                    properties:
                      required: {type: string, minLength: 1, maxLength: 317, description: A node label.
                          All the members get nodes with one value of it.}
                      preferred: {type: string, minLength: 1, maxLength: 317, description: 'A node label.
                          The members get nodes with one value of it if they can, and else with few.'}
          status:
            type: object
            default: {observedGeneration: -1}
            properties:
              observedGeneration: {type: integer, format: int64, description: The generation that this
                  status describes. It is -1 until Stowage has seen the object.}
              startTime: {type: string, format: date-time, description: When the Job started or was last
                  resumed.}
              runStartTime: {type: string, format: date-time, description: When the first app container
                  started after `startTime`.}
              completionTime: {type: string, format: date-time, description: When the Job succeeded.}
              active: {type: integer, format: int32, description: The number of pods that are neither
                  finished nor terminating.}
              ready: {type: integer, format: int32, description: The number of active pods that are ready.}
              terminating: {type: integer, format: int32, description: The number of pods that are being
                  deleted.}
              succeeded: {type: integer, format: int32, description: The number of pods that have succeeded.}
              failed: {type: integer, format: int32, description: The number of pods that have failed.}
              completedIndexes: {type: string, description: 'The indexes that have succeeded, as in `1,3-5,7`.'}
              failedIndexes: {type: string, description: The indexes that have run out of retries.}
              uncountedTerminatedPods:
                type: object
                properties:
                  failed:
                    type: array
                    x-kubernetes-list-type: atomic
                    items: {type: string}
                    nullable: true
                  succeeded:
                    type: array
                    x-kubernetes-list-type: atomic
                    items: {type: string}
                    nullable: true
                description: This is for other controllers that `managedBy` names. Stowage counts a pod
                  in one write, and leaves this unset.
              progress: {type: string, description: 'The number of successes out of `completions`, as
                  `kubectl get` shows it.'}
              tracking:
                type: object
                description: What Stowage needs in order to count each pod once and to time retries. Do
                  not edit it.
                properties:
                  nextPod: {type: integer, format: int64}
                  openPods: {type: string}
                  movingPods: {type: string}
                  ranBeforeSuspension: {type: boolean}
                  failures: {type: string}
                  failuresByIndex:
                    type: object
                    additionalProperties: {type: string}
                    x-kubernetes-map-type: atomic
                  rejections:
                    type: object
                    properties:
                      rounds: {type: integer, format: int64}
                      nextRound: {type: integer, format: int64}
                      retryTime: {type: string, format: date-time}
                      triedNodes: {type: string}
                      cause: {type: string}
                  gangBrokenSince: {type: string, format: date-time}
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
                description: '`Complete`, `Failed`, `Suspended`, `FailureTarget` and `SuccessCriteriaMet`
                  mean what they do in `batch/v1`. `Reconciling` and `Stalled` are for Helm and Flux.
                  `ReplicaFailure` is true while pods can''t be created or deleted.'
