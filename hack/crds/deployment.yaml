apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: deployments.stowage.dev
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
        scale:
          specReplicasPath: .spec.replicas
          statusReplicasPath: .status.replicas
          labelSelectorPath: .status.selector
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
                - rule: >-
                    !has(self.selector.matchLabels) || self.selector.matchLabels.all(key,
                    has(self.template.metadata) && has(self.template.metadata.labels) &&
                    key in self.template.metadata.labels &&
                    self.template.metadata.labels[key] == self.selector.matchLabels[key])
                  message: the selector must match the template's labels
                  fieldPath: .selector
                - rule: >-
                    !has(self.selector.matchExpressions) || self.selector.matchExpressions.all(term,
                    (term.operator in ['In', 'Exists']) ==
                    (has(self.template.metadata) && has(self.template.metadata.labels) &&
                    term.key in self.template.metadata.labels &&
                    (term.operator in ['Exists', 'DoesNotExist'] ||
                    has(term.values) && self.template.metadata.labels[term.key] in term.values)))
                  message: the selector must match the template's labels
                  fieldPath: .selector
                - rule: self.?progressDeadlineSeconds.orValue(600) > self.?minReadySeconds.orValue(0)
                  message: progressDeadlineSeconds (600 if unset) must be greater than minReadySeconds
                  fieldPath: .progressDeadlineSeconds
                - rule: self.?rollout.?canaries.orValue(0) == 0 || self.?strategy.?type.orValue('') != 'Recreate'
                  message: canaries run beside old pods, which the strategy Recreate forbids
                  fieldPath: .rollout.canaries
                - rule: "!has(self.rollout) || !has(self.rollout.steps) || size(self.rollout.steps) == 0 || self.?strategy.?type.orValue('') != 'Recreate'"
                  message: canaries run beside old pods, which the strategy Recreate forbids
                  fieldPath: .rollout.steps
              properties:
                replicas:
                  type: integer
                  format: int32
                  minimum: 0
                  maximum: 150000 # All the pods that Kubernetes supports in one cluster.
                  default: 1
                  description: The number of pods to keep running.
                selector:
                  x-stowage-include: selector
                  description: Selects this Deployment's pods by their labels.
                  x-kubernetes-validations:
                    - rule: self == oldSelf
                      message: the selector is immutable
                    - rule: >-
                        (has(self.matchLabels) && size(self.matchLabels) > 0) ||
                        (has(self.matchExpressions) && size(self.matchExpressions) > 0)
                      message: the selector must not be empty
                template:
                  x-stowage-include: io.k8s.api.core.v1.PodTemplateSpec
                  description: The pod to run. Changing it starts a rollout.
                  required: [spec]
                  properties:
                    spec:
                      properties:
                        containers: {minItems: 1}
                        restartPolicy: {enum: ["", Always]}
                strategy:
                  type: object
                  description: How old pods are replaced by new ones.
                  x-kubernetes-validations:
                    - rule: self.?type.orValue('') != 'Recreate' || !has(self.rollingUpdate)
                      message: rollingUpdate may not be set when type is Recreate
                  properties:
                    type:
                      type: string
                      enum: [RollingUpdate, Recreate]
                      description: "`RollingUpdate`, the default, replaces a few pods at a time. `Recreate` deletes all the old pods before it creates new ones."
                    rollingUpdate:
                      type: object
                      x-kubernetes-validations:
                        - rule: >-
                            !(has(self.maxSurge) && has(self.maxUnavailable) &&
                            self.maxSurge in [dyn(0), dyn('0%')] && self.maxUnavailable in [dyn(0), dyn('0%')])
                          message: maxSurge and maxUnavailable may not both be 0
                      properties:
                        maxSurge:
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          maximum: 2147483647
                          pattern: '^[0-9]{1,9}%$'
                          description: How many pods may exist above `replicas` during a rollout, as a number or as a percentage that is rounded up. The default is 25%.
                        maxUnavailable:
                          x-kubernetes-int-or-string: true
                          minimum: 0
                          maximum: 2147483647
                          pattern: '^([0-9]{1,2}|100)%$'
                          description: How many of `replicas` may be unavailable during a rollout, as a number or as a percentage that is rounded down. The default is 25%.
                minReadySeconds:
                  type: integer
                  format: int32
                  minimum: 0
                  description: How long a pod must stay ready to count as available. The default is 0.
                revisionHistoryLimit:
                  type: integer
                  format: int32
                  minimum: 0
                  description: How many old revisions to keep. The default is 10.
                paused:
                  type: boolean
                  description: Pauses rollouts. The Deployment is still scaled, and lost pods are still replaced.
                progressDeadlineSeconds:
                  type: integer
                  format: int32
                  minimum: 1
                  description: How long a rollout may go without progress before that is reported. It can't run out during an image pull. The default is 600.
                health:
                  x-stowage-include: health
                rollout:
                  type: object
                  description: Settings for canaries, automatic reverts and pulling ahead.
                  x-kubernetes-validations:
                    - rule: self.?canaries.orValue(0) == 0 || !has(self.steps) || size(self.steps) == 0
                      message: canaries is short for a single step, so set either it or steps
                      fieldPath: .steps
                    - rule: >-
                        !has(self.steps) || self.steps.all(step, !has(step.check) ||
                        (has(self.checks) && self.checks.exists(check, check.name == step.check)))
                      message: a step's check must be the name of one of rollout.checks
                      fieldPath: .steps
                  properties:
                    canaries:
                      type: integer
                      format: int32
                      minimum: 0
                      description: How many pods of a new revision run beside the old ones until the revision is promoted. It is short for a single step with that number. The default is 0.
                    steps:
                      type: array
                      maxItems: 32
                      description: The steps that a new revision takes before it replaces all the old pods. A step with neither `holdSeconds` nor `check` lasts until it is promoted.
                      items:
                        type: object
                        required: [canaries]
                        properties:
                          canaries:
                            x-kubernetes-int-or-string: true
                            minimum: 1
                            maximum: 150000
                            pattern: '^([1-9][0-9]?|100)%$'
                            description: How many pods of the new revision run. A number of pods runs beside the old ones. A percentage of `replicas` is rounded up, and takes the place of old pods.
                          holdSeconds:
                            type: integer
                            format: int32
                            minimum: 0
                            description: How long the step lasts once its canaries have passed.
                          check:
                            type: string
                            minLength: 1
                            maxLength: 63
                            description: The name of one of `checks`, which runs after the hold. If it succeeds, the rollout goes on. If it fails, the revision is rejected.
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
                          name:
                            type: string
                            maxLength: 63
                            pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'
                            description: The name by which steps refer to it.
                          spec:
                            type: object
                            required: [template]
                            description: The spec of a Stowage Job. It may have `template`, `backoffLimit`, `activeDeadlineSeconds`, `runDeadlineSeconds` and `health`, which mean what they do in a Job.
                            properties:
                              template:
                                x-stowage-include: io.k8s.api.core.v1.PodTemplateSpec
                                required: [spec]
                                properties:
                                  spec:
                                    required: [containers, restartPolicy]
                                    properties:
                                      containers: {minItems: 1}
                                      restartPolicy: {enum: [Never, OnFailure]}
                              backoffLimit: {type: integer, format: int32, minimum: 0}
                              activeDeadlineSeconds: {type: integer, format: int64, minimum: 0}
                              runDeadlineSeconds: {type: integer, format: int64, minimum: 1}
                              health:
                                x-stowage-include: health
                    autoPromote:
                      type: boolean
                      description: Promotes each step that would wait for a promotion, once all its canaries have stayed available, without a restart, for `minReadySeconds` and a short proving time.
                    autoRevert:
                      type: boolean
                      description: When a new revision is rejected, returns the pods to the last revision that worked. `spec` is not changed. With this setting, a rollout is complete only once its revision is proven.
                    pullAhead:
                      type: boolean
                      description: Pulls a new revision's images on the nodes that its pods will go to, and stops no available pod before that is done. The default is the operator's `--pull-ahead`, which is on.
                placement:
                  x-stowage-include: placement
            status:
              type: object
              # Without this, Helm and Flux take an object that Stowage has yet to see for ready.
              default: {observedGeneration: -1}
              properties:
                observedGeneration: {type: integer, format: int64, description: The generation that this status describes. It is -1 until Stowage has seen the object.}
                replicas: {type: integer, format: int32, description: The number of pods that are neither finished nor terminating.}
                updatedReplicas: {type: integer, format: int32, description: The number of pods that have the current `spec.template`.}
                readyReplicas: {type: integer, format: int32, description: The number of pods that are ready.}
                availableReplicas: {type: integer, format: int32, description: The number of pods that have been ready for `minReadySeconds`.}
                unavailableReplicas: {type: integer, format: int32, description: How many more pods have to become available.}
                terminatingReplicas: {type: integer, format: int32, description: The number of pods that are being deleted.}
                collisionCount: {type: integer, format: int32, description: "This is never set, because the names of revisions do not collide."}
                selector: {type: string, description: "`spec.selector` written as a string, which autoscalers read."}
                images: {type: string, description: "The images of the pods that exist, separated by commas. After a revert they differ from those in `spec`."}
                conditions:
                  x-stowage-include: conditions
                  description: "`Available`, `Progressing` and `ReplicaFailure` mean what they do in `apps/v1`. `Ready`, `Reconciling` and `Stalled` are for `kubectl wait`, Helm and Flux."
                state: {type: string, description: "The state of the Deployment in one word, such as `Pulling`, `AwaitingPromotion`, `Complete` or `Reverted`."}
                waitingFor:
                  type: object
                  description: The pod that delays the Deployment the most.
                  properties:
                    pod: {type: string}
                    node: {type: string}
                    image: {type: string}
                    stage: {type: string, description: "How far the pod has come, such as `Fetching` or `Starting`."}
                    since: {type: string, format: date-time, description: When the deadline of this stage began to run.}
                    spentAtLeast: {type: string, description: "The time that has passed since then, rounded down to one of a few steps so that the status rarely changes."}
                    allowed: {type: string, description: How long the pod may stay at this stage.}
                    cause: {type: string, description: The cause that the kubelet or the scheduler gave.}
                pullAhead:
                  type: object
                  description: How far the new images have been pulled ahead. It is set only while old pods are left.
                  properties:
                    nodes: {type: integer, format: int32, description: The number of nodes that have new pods or are expected to get some.}
                    nodesWithImages: {type: integer, format: int32, description: How many of those have the images.}
                    waitingFor:
                      type: array
                      description: The first five of the nodes that are still pulling.
                      items: {type: string}
                rollout:
                  type: object
                  description: The progress of the latest rollout. A revision is named by the `pod-template-hash` label of its pods.
                  properties:
                    revision: {type: string, description: The revision that is being rolled out.}
                    revisionNumber: {type: integer, format: int64, description: The number of that revision in the history.}
                    stableRevision: {type: string, description: The old revision that runs beside the canaries. It is unset once they are promoted.}
                    step: {type: integer, format: int32, description: "Which of `spec.rollout.steps` the rollout is at, counted from 1."}
                    holdStartTime: {type: string, format: date-time, description: When the hold of that step began.}
                    revertsTo: {type: string, description: "The revision that a revert returns the pods to, if that is not `provenRevision`."}
                    provenRevision: {type: string, description: The last revision that was fully rolled out and stayed available. A revert returns to it unless `revertsTo` names another.}
                    rejection: {type: string, description: "Why `revision` was reverted, if it was."}
                    availableTime: {type: string, format: date-time, description: When all the pods of `revision` were first available.}
                    completionTime: {type: string, format: date-time, description: "When the rollout was first reported as complete. With `autoRevert`, that is when the revision was proven."}
                    lastProgressTime: {type: string, format: date-time, description: When the rollout last made progress. The progress deadline runs from this time.}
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
                      description: When old pods that served nothing were last deleted to make room for new ones, and how often their replacements were too.
                      properties:
                        lastTime: {type: string, format: date-time}
                        repeats: {type: integer, format: int32}
                clockOffsetSeconds: {type: integer, format: int32, description: "How far the times in this status are ahead of the API server's clock. It is set only if that clock has jumped while a deadline was running."}
                health:
                  x-stowage-include: health-record
