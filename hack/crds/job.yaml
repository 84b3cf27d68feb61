apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: jobs.stowage.dev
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
            - rule: >-
                self.spec.template == oldSelf.spec.template ||
                (oldSelf.spec.?suspend.orValue(false) && (!oldSelf.?status.?startTime.hasValue() ||
                (oldSelf.status.?active.orValue(0) == 0 &&
                has(oldSelf.status.conditions) && oldSelf.status.conditions.exists(c, c.type == 'Suspended' && c.status == 'True'))))
              fieldPath: .spec.template
              message: field is immutable, unless the Job is suspended and has no active pod
            - rule: >-
                self.spec.?completionMode.orValue('') != 'Indexed' || self.spec.?completions.orValue(1) == 0 ||
                (!self.metadata.name.contains('.') &&
                size(self.metadata.name) + size(string(self.spec.?completions.orValue(1) - 1)) < 63)
              message: an Indexed Job's pods have the hostname NAME-INDEX, which must have no dot and at most 63 characters
          properties:
            apiVersion: {type: string}
            kind: {type: string}
            metadata:
              type: object
              properties:
                name: {type: string, maxLength: 63} # It becomes a label's value.
            spec:
              type: object
              required: [template]
              x-kubernetes-validations:
                - rule: self.?completionMode.orValue('') != 'Indexed' || has(self.completions) || !has(self.parallelism)
                  fieldPath: .completions
                  message: is required when completionMode is Indexed
                - rule: self.?completionMode.orValue('') != 'Indexed' || self.?parallelism.orValue(1) <= 100000
                  fieldPath: .parallelism
                  message: must be at most 100000 when completionMode is Indexed
                - rule: self.?parallelism.orValue(1) <= 150000 || self.?completions.orValue(150001) <= 150000
                  fieldPath: .parallelism
                  message: at most 150000 pods may run at once
                - rule: self.?completionMode.orValue('') == 'Indexed' || !(has(self.backoffLimitPerIndex) || has(self.successPolicy))
                  message: backoffLimitPerIndex and successPolicy require completionMode Indexed
                - rule: >-
                    !has(self.maxFailedIndexes) ||
                    (has(self.backoffLimitPerIndex) && self.maxFailedIndexes <= self.?completions.orValue(1))
                  fieldPath: .maxFailedIndexes
                  message: requires backoffLimitPerIndex, and must be at most completions
                - rule: >-
                    !has(self.backoffLimitPerIndex) || self.?completions.orValue(1) <= 100000 ||
                    (self.?maxFailedIndexes.orValue(10001) <= 10000 && self.?parallelism.orValue(1) <= 10000)
                  message: with backoffLimitPerIndex and over 100000 completions, maxFailedIndexes must be set, and it and parallelism must be at most 10000
                - rule: "!has(self.podFailurePolicy) || self.template.spec.restartPolicy == 'Never'"
                  fieldPath: .podFailurePolicy
                  message: requires restartPolicy Never
                - rule: "!has(self.podFailurePolicy) || self.?podReplacementPolicy.orValue('Failed') == 'Failed'"
                  fieldPath: .podReplacementPolicy
                  message: must be Failed when there is a podFailurePolicy
                - rule: >-
                    !has(self.podFailurePolicy) || has(self.backoffLimitPerIndex) ||
                    self.podFailurePolicy.rules.all(rule, rule.action != 'FailIndex')
                  fieldPath: .podFailurePolicy
                  message: the action FailIndex requires backoffLimitPerIndex
                - rule: >-
                    !has(self.podFailurePolicy) || self.podFailurePolicy.rules.all(rule,
                    !has(rule.onExitCodes) || !has(rule.onExitCodes.containerName) ||
                    self.template.spec.containers.exists(c, c.name == rule.onExitCodes.containerName) ||
                    (has(self.template.spec.initContainers) &&
                    self.template.spec.initContainers.exists(c, c.name == rule.onExitCodes.containerName)))
                  fieldPath: .podFailurePolicy
                  message: containerName must name a container of the template
                - rule: >-
                    !has(self.successPolicy) ||
                    self.successPolicy.rules.all(rule, rule.?succeededCount.orValue(0) <= self.?completions.orValue(1))
                  fieldPath: .successPolicy
                  message: succeededCount must be at most completions
                - rule: >-
                    !has(self.successPolicy) || self.successPolicy.rules.all(rule, !has(rule.succeededIndexes) ||
                    !rule.succeededIndexes.matches('[0-9]$') ||
                    int(rule.succeededIndexes.find('[0-9]+$')) < self.?completions.orValue(1))
                  fieldPath: .successPolicy
                  message: succeededIndexes must be below completions
                - rule: has(self.selector) == self.?manualSelector.orValue(false)
                  fieldPath: .selector
                  message: must be set if manualSelector is true, and only then
                - rule: >-
                    !has(self.selector) || !has(self.selector.matchLabels) || self.selector.matchLabels.all(key,
                    has(self.template.metadata) && has(self.template.metadata.labels) &&
                    key in self.template.metadata.labels &&
                    self.template.metadata.labels[key] == self.selector.matchLabels[key])
                  message: the selector must match the template's labels
                - rule: >-
                    !has(self.selector) || !has(self.selector.matchExpressions) || self.selector.matchExpressions.all(term,
                    (term.operator in ['In', 'Exists']) ==
                    (has(self.template.metadata) && has(self.template.metadata.labels) && term.key in self.template.metadata.labels &&
                    (term.operator in ['Exists', 'DoesNotExist'] || (has(term.values) && self.template.metadata.labels[term.key] in term.values))))
                  message: the selector's expressions must match the template's labels
                - rule: >-
                    !has(self.backoffLimitPerIndex) || self.?parallelism.orValue(1) <= 25000 ||
                    self.?completions.orValue(1) <= 25000
                  fieldPath: .parallelism
                  message: must be at most 25000 with backoffLimitPerIndex, or the status could outgrow what the server stores
                - rule: >-
                    !self.?placement.?gang.orValue(false) ||
                    (self.template.spec.?schedulerName.orValue('') in ['', 'default-scheduler', 'stowage'] &&
                    self.template.spec.?nodeName.orValue('') == '' &&
                    !has(self.template.spec.schedulingGroup) && !has(self.template.spec.workloadRef) &&
                    (!has(self.template.spec.resourceClaims) || size(self.template.spec.resourceClaims) == 0))
                  message: a gang's pods must be Stowage's to place, with no other schedulerName, nodeName, schedulingGroup, workloadRef or resourceClaims
                - rule: >-
                    !has(self.placement) || self.placement.?gang.orValue(false) ||
                    !(has(self.placement.topology) || has(self.placement.gangRestart))
                  fieldPath: .placement
                  message: topology and gangRestart require gang to be true
                - rule: self.?placement.?gangRestart.orValue('') != 'Whole' || self.template.spec.restartPolicy == 'Never'
                  fieldPath: .placement.gangRestart
                  message: Whole requires restartPolicy Never, since a container that restarts in place fails no pod
                - rule: >-
                    self.?completions.orValue(has(self.parallelism) ? -1 : 1) == oldSelf.?completions.orValue(has(oldSelf.parallelism) ? -1 : 1) ||
                    (self.?completionMode.orValue('') == 'Indexed' && self.?completions.orValue(1) == self.?parallelism.orValue(1))
                  fieldPath: .completions
                  message: >-
                    can change only in an Indexed Job, and only to equal parallelism; to add parallelism
                    to a Job that had neither field, also set completions to 1
                - rule: (self.?completionMode.orValue('') == 'Indexed') == (oldSelf.?completionMode.orValue('') == 'Indexed')
                  fieldPath: .completionMode
                  message: field is immutable
                - rule: "has(self.selector) ? has(oldSelf.selector) && self.selector == oldSelf.selector : !has(oldSelf.selector)"
                  fieldPath: .selector
                  message: field is immutable
                - rule: "has(self.podFailurePolicy) ? has(oldSelf.podFailurePolicy) && self.podFailurePolicy == oldSelf.podFailurePolicy : !has(oldSelf.podFailurePolicy)"
                  fieldPath: .podFailurePolicy
                  message: field is immutable
                - rule: "has(self.successPolicy) ? has(oldSelf.successPolicy) && self.successPolicy == oldSelf.successPolicy : !has(oldSelf.successPolicy)"
                  fieldPath: .successPolicy
                  message: field is immutable
                - rule: "has(self.backoffLimitPerIndex) ? has(oldSelf.backoffLimitPerIndex) && self.backoffLimitPerIndex == oldSelf.backoffLimitPerIndex : !has(oldSelf.backoffLimitPerIndex)"
                  fieldPath: .backoffLimitPerIndex
                  message: field is immutable
                - rule: "has(self.managedBy) ? has(oldSelf.managedBy) && self.managedBy == oldSelf.managedBy : !has(oldSelf.managedBy)"
                  fieldPath: .managedBy
                  message: field is immutable
              properties:
                template:
                  x-stowage-include: io.k8s.api.core.v1.PodTemplateSpec
                  description: The pod to run.
                  required: [spec]
                  properties:
                    spec:
                      required: [containers, restartPolicy]
                      properties:
                        containers: {minItems: 1, maxItems: 1024}
                        initContainers: {maxItems: 1024}
                        restartPolicy: {enum: [Never, OnFailure]}
                parallelism: {type: integer, format: int32, minimum: 0, description: How many pods may run at the same time. The default is 1.}
                completions:
                  type: integer
                  format: int32
                  minimum: 0
                  description: How many pods must succeed. If only `parallelism` is set, the first success ends the Job. If neither is set, the default is 1.
                completionMode:
                  type: string
                  enum: [NonIndexed, Indexed]
                  description: "`Indexed` gives each pod an index below `completions`, and needs one success for each."
                backoffLimit: {type: integer, format: int32, minimum: 0, description: How many pod failures are retried before the Job fails. The default is 6.}
                backoffLimitPerIndex: {type: integer, format: int32, minimum: 0, description: How many pod failures are retried for each index.}
                maxFailedIndexes: {type: integer, format: int32, minimum: 0, maximum: 100000, description: How many indexes may fail before the Job stops.}
                activeDeadlineSeconds:
                  type: integer
                  format: int64
                  minimum: 0
                  description: How long the Job may take from `status.startTime`. This includes waiting for a node and pulling images.
                runDeadlineSeconds:
                  type: integer
                  format: int64
                  minimum: 1
                  description: How long the Job may take from the start of its first app container. This leaves out the first wait for a node and the first pull.
                podFailurePolicy:
                  x-stowage-include: io.k8s.api.batch.v1.PodFailurePolicy
                  description: Decides what to do about a failed pod, from its exit codes or conditions. The first rule that matches wins.
                  properties:
                    rules:
                      maxItems: 20
                      items:
                        x-kubernetes-validations:
                          - rule: has(self.onExitCodes) != (has(self.onPodConditions) && size(self.onPodConditions) > 0)
                            message: needs either onExitCodes or onPodConditions
                        properties:
                          onExitCodes:
                            x-kubernetes-validations:
                              - rule: self.operator != 'In' || !(0 in self.values)
                                message: values must not hold 0 with the operator In
                              - rule: self.values.isSorted()
                                message: values must be in rising order
                            properties:
                              containerName: {maxLength: 63}
                              values: {minItems: 1, maxItems: 255, x-kubernetes-list-type: set}
                          onPodConditions:
                            maxItems: 20
                            items:
                              required: [type]
                              properties:
                                type: {minLength: 1, maxLength: 317}
                                status: {enum: ["", "True", "False", Unknown]}
                successPolicy:
                  x-stowage-include: io.k8s.api.batch.v1.SuccessPolicy
                  description: Says which indexes must succeed for an Indexed Job to succeed.
                  properties:
                    rules:
                      minItems: 1
                      maxItems: 20
                      items:
                        x-kubernetes-validations:
                          - rule: has(self.succeededCount) || has(self.succeededIndexes)
                            message: needs succeededCount or succeededIndexes
                        properties:
                          succeededCount: {minimum: 0}
                          succeededIndexes: {maxLength: 65536, pattern: '^[0-9]{1,10}(-[0-9]{1,10})?(,[0-9]{1,10}(-[0-9]{1,10})?)*$'}
                podReplacementPolicy:
                  type: string
                  enum: [TerminatingOrFailed, Failed]
                  description: Whether a terminating pod is replaced at once, or only when it has ended.
                selector:
                  x-stowage-include: selector
                  description: Selects this Job's pods by their labels. It requires `manualSelector`.
                manualSelector: {type: boolean, description: Makes the Job use `selector` instead of generated labels.}
                suspend: {type: boolean, description: "Suspends the Job. Its active pods are deleted without being counted, and no new ones are created."}
                ttlSecondsAfterFinished: {type: integer, format: int32, minimum: 0, description: How long a finished Job and its pods are kept.}
                managedBy:
                  type: string
                  maxLength: 63
                  pattern: '^[a-z0-9]([-a-z0-9.]*[a-z0-9])?/[A-Za-z0-9/._~%!$&''()*+,;=:-]+$'
                  description: The controller that manages this Job. Stowage manages it if the value is unset, `stowage.dev/job-controller` or `kubernetes.io/job-controller`.
                health:
                  x-stowage-include: health
                placement:
                  x-stowage-include: placement
                  properties:
                    gang: {type: boolean, description: "Makes the pods that run at the same time a gang: either all of them get a node, or none does."}
                    gangRestart:
                      type: string
                      enum: [Member, Whole]
                      description: >-
                        What starts again when a member of the gang fails. The default is `Member`. `Whole`
                        replaces all the members, and counts one failure.
                    topology:
                      type: object
                      description: Keeps the gang in one topology domain, such as a rack.
                      properties:
                        required: {type: string, minLength: 1, maxLength: 317, description: A node label. All the members get nodes with one value of it.}
                        preferred: {type: string, minLength: 1, maxLength: 317, description: "A node label. The members get nodes with one value of it if they can, and else with few."}
            status:
              type: object
              # Without this, Helm and Flux take an object that Stowage has yet to see for ready.
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes. It is -1 until Stowage has seen the object.}
                startTime: {type: string, format: date-time, description: When the Job started or was last resumed.}
                runStartTime: {type: string, format: date-time, description: When the first app container started after `startTime`.}
                completionTime: {type: string, format: date-time, description: When the Job succeeded.}
                active: {type: integer, format: int32, description: The number of pods that are neither finished nor terminating.}
                ready: {type: integer, format: int32, description: The number of active pods that are ready.}
                terminating: {type: integer, format: int32, description: The number of pods that are being deleted.}
                succeeded: {type: integer, format: int32, description: The number of pods that have succeeded.}
                failed: {type: integer, format: int32, description: The number of pods that have failed.}
                completedIndexes: {type: string, description: "The indexes that have succeeded, as in `1,3-5,7`."}
                failedIndexes: {type: string, description: The indexes that have run out of retries.}
                uncountedTerminatedPods:
                  x-stowage-include: io.k8s.api.batch.v1.UncountedTerminatedPods
                  description: This is for other controllers that `managedBy` names. Stowage counts a pod in one write, and leaves this unset.
                progress: {type: string, description: "The number of successes out of `completions`, as `kubectl get` shows it."}
                tracking:
                  type: object
                  description: What Stowage needs in order to count each pod once and to time retries. Do not edit it.
                  properties:
                    nextPod: {type: integer, format: int64}
                    openPods: {type: string}
                    movingPods: {type: string}
                    ranBeforeSuspension: {type: boolean}
                    failures: {type: string}
                    failuresByIndex: {type: object, additionalProperties: {type: string}, x-kubernetes-map-type: atomic}
                    rejections:
                      type: object
                      properties:
                        rounds: {type: integer, format: int64}
                        nextRound: {type: integer, format: int64}
                        retryTime: {type: string, format: date-time}
                        triedNodes: {type: string}
                        cause: {type: string}
                    gangBrokenSince: {type: string, format: date-time}
                clockOffsetSeconds: {type: integer, format: int32, description: "How far the times in this status are ahead of the API server's clock. It is set only if that clock has jumped while a deadline was running."}
                health:
                  x-stowage-include: health-record
                conditions:
                  x-stowage-include: conditions
                  description: "`Complete`, `Failed`, `Suspended`, `FailureTarget` and `SuccessCriteriaMet` mean what they do in `batch/v1`. `Reconciling` and `Stalled` are for Helm and Flux. `ReplicaFailure` is true while pods can't be created or deleted."
