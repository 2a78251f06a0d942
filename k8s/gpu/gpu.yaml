apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  strategy:
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1} # the new pod needs the old one's GPU
  template:
    spec:
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
      containers:
        - name: nucleate
          image: nucleate:0.1.0-cuda # your registry's name for the CUDA image
          env:
            - {name: NUCLEATE_DEVICE, value: cuda}
          resources:
            limits: {nvidia.com/gpu: 1}
