# Two replicas of a model that is served from three nodes. Each replica starts whole, on one rack.
# Install the CRD podgroups.scheduling.volcano.sh, and configure LeaderWorkerSet with
# gangSchedulingManagement.schedulerProvider=volcano. Volcano's scheduler is not needed.
# Leave out the exclusive-topology annotation: with it, workers are made only once the leader has a node.
apiVersion: leaderworkerset.x-k8s.io/v1
kind: LeaderWorkerSet
metadata:
  name: serve
spec:
  replicas: 2
  leaderWorkerTemplate:
    size: 3
    restartPolicy: RecreateGroupOnPodRestart
    leaderTemplate:
      metadata:
        annotations:
          kueue.x-k8s.io/podset-required-topology: example.com/rack
      spec:
        schedulerName: stowage
        containers:
          - name: leader
            image: busybox:1.36
            command: [sleep, infinity]
            resources:
              requests: {cpu: "3", memory: 8Gi, nvidia.com/gpu: "8"}
              limits: {nvidia.com/gpu: "8"}
    workerTemplate:
      metadata:
        annotations:
          kueue.x-k8s.io/podset-required-topology: example.com/rack
      spec:
        schedulerName: stowage
        containers:
          - name: worker
            image: busybox:1.36
            command: [sleep, infinity]
            resources:
              requests: {cpu: "2", memory: 4Gi, nvidia.com/gpu: "8"}
              limits: {nvidia.com/gpu: "8"}
