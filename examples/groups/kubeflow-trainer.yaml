# A PyTorch run on three nodes of one rack, for Kubeflow Trainer 2.
# Trainer makes a coscheduling PodGroup for each TrainJob. Install that CRD
# (podgroups.scheduling.x-k8s.io) before Trainer starts. The scheduler that comes with it is not needed.
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainingRuntime
metadata:
  name: torch-on-one-rack
  labels:
    trainer.kubeflow.org/framework: torch
spec:
  mlPolicy:
    numNodes: 1
    torch: {}
  podGroupPolicy:
    coscheduling: {}
  template:
    spec:
      replicatedJobs:
        - name: node
          template:
            metadata:
              labels:
                trainer.kubeflow.org/trainjob-ancestor-step: trainer
            spec:
              template:
                metadata:
                  annotations:
                    kueue.x-k8s.io/podset-required-topology: example.com/rack
                spec:
                  schedulerName: stowage
                  restartPolicy: Never
                  containers:
                    - name: node
                      image: pytorch/pytorch:2.7.1-cuda12.8-cudnn9-runtime
---
apiVersion: trainer.kubeflow.org/v1alpha1
kind: TrainJob
metadata:
  name: finetune
spec:
  runtimeRef:
    kind: TrainingRuntime
    name: torch-on-one-rack
  trainer:
    numNodes: 3
    command: [sleep, "600"]
    resourcesPerNode:
      requests: {cpu: "2", memory: 4Gi, nvidia.com/gpu: "8"}
      limits: {nvidia.com/gpu: "8"}
