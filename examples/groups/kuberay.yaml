# A Ray head and three workers that start together, with the workers on one rack.
# Install the CRD podgroups.scheduling.x-k8s.io, and KubeRay with batchScheduler.name=scheduler-plugins.
# KubeRay then overwrites the pods' schedulerName, so run Stowage with
# --scheduler-name=scheduler-plugins-scheduler, and run no other scheduler of that name.
apiVersion: ray.io/v1
kind: RayCluster
metadata:
  name: tune
  labels:
    ray.io/gang-scheduling-enabled: "true"
spec:
  rayVersion: 2.46.0
  headGroupSpec:
    rayStartParams: {}
    template:
      spec:
        containers:
          - name: ray-head
            image: rayproject/ray:2.46.0
            resources:
              requests: {cpu: "1", memory: 4Gi}
  workerGroupSpecs:
    - groupName: gpu
      replicas: 3
      minReplicas: 3
      maxReplicas: 3
      rayStartParams: {}
      template:
        metadata:
          annotations:
            kueue.x-k8s.io/podset-required-topology: example.com/rack
        spec:
          containers:
            - name: ray-worker
              image: rayproject/ray:2.46.0-gpu
              resources:
                requests: {cpu: "2", memory: 4Gi, nvidia.com/gpu: "8"}
                limits: {nvidia.com/gpu: "8"}
