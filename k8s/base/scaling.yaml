# A worker for each job that is running or ready. docs/deployment.md has the metrics adapter's rule.
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedding
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: embedding}
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: External
      external:
        metric: {name: nucleate_jobs, selector: {matchLabels: {lane: embedding}}}
        target: {type: AverageValue, averageValue: "1"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: sampling
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sampling}
  minReplicas: 1
  maxReplicas: 4
  metrics:
    - type: External
      external:
        metric: {name: nucleate_jobs, selector: {matchLabels: {lane: sampling}}}
        target: {type: AverageValue, averageValue: "1"}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: training
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: training}
  minReplicas: 1
  maxReplicas: 2
  metrics:
    - type: External
      external:
        metric: {name: nucleate_jobs, selector: {matchLabels: {lane: tuning}}}
        target: {type: AverageValue, averageValue: "1"}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 3600} # a stopped fine-tuning starts again
