# A launcher and three workers that start together, with the workers on one rack.
# JobSet makes no group of its own, so the templates carry Kueue's label and count. Neither Kueue nor
# a PodGroup CRD needs to be installed. The count is that of all the pods, in all the Jobs.
apiVersion: jobset.x-k8s.io/v1alpha2
kind: JobSet
metadata:
  name: pretrain
spec:
  replicatedJobs:
    - name: launcher
      replicas: 1
      template:
        spec:
          completions: 1
          parallelism: 1
          template:
            metadata:
              labels:
                kueue.x-k8s.io/pod-group-name: pretrain
              annotations:
                kueue.x-k8s.io/pod-group-total-count: "4"
            spec:
              schedulerName: stowage
              restartPolicy: Never
              containers:
                - name: launcher
                  image: busybox:1.36
                  command: [sleep, "600"]
                  resources:
                    requests: {cpu: "1", memory: 1Gi}
    - name: workers
      replicas: 1
      template:
        spec:
          completions: 3
          parallelism: 3
          template:
            metadata:
              labels:
                kueue.x-k8s.io/pod-group-name: pretrain
              annotations:
                kueue.x-k8s.io/pod-group-total-count: "4"
                kueue.x-k8s.io/podset-required-topology: example.com/rack
            spec:
              schedulerName: stowage
              restartPolicy: Never
              containers:
                - name: worker
                  image: busybox:1.36
                  command: [sleep, "600"]
                  resources:
                    requests: {cpu: "2", memory: 4Gi, nvidia.com/gpu: "8"}
                    limits: {nvidia.com/gpu: "8"}
