# nucleate-pod.yaml and probes.yaml add what these have in common.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: data
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 200Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  labels: {nucleate/runs: migrate}
spec:
  backoffLimit: 10
  ttlSecondsAfterFinished: 60 # so that the next version can be applied
  template:
    metadata:
      labels: {app: migrate}
    spec:
      restartPolicy: OnFailure
      containers:
        - name: nucleate
          args: [migrate]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: api
spec:
  selector: {app: api}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  labels: {nucleate/runs: api}
spec:
  replicas: 2
  selector:
    matchLabels: {app: api}
  template:
    metadata:
      labels: {app: api}
    spec:
      containers:
        - name: nucleate
          args: [api, --host, 0.0.0.0, --behind-tls-proxy]
          env:
            - {name: NUCLEATE_ADMIN_TOKEN, valueFrom: {secretKeyRef: {name: nucleate, key: ADMIN_TOKEN}}}
          ports:
            - {name: http, containerPort: 8765}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 6Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedding
  labels: {nucleate/runs: embedding}
spec:
  selector:
    matchLabels: {app: embedding}
  template:
    metadata:
      labels: {app: embedding}
    spec:
      containers:
        - name: nucleate
          args: [worker, embedding]
          resources:
            requests: {cpu: "2", memory: 3Gi}
            limits: {memory: 12Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: sampling
  labels: {nucleate/runs: sampling}
spec:
  selector:
    matchLabels: {app: sampling}
  template:
    metadata:
      labels: {app: sampling}
    spec:
      containers:
        - name: nucleate
          args: [worker, sampling]
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: training
  labels: {nucleate/runs: training}
spec:
  selector:
    matchLabels: {app: training}
  template:
    metadata:
      labels: {app: training}
    spec:
      containers:
        - name: nucleate
          args: [worker, training]
          resources:
            requests: {cpu: "2", memory: 4Gi}
            limits: {memory: 16Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: connectors
  labels: {nucleate/runs: connectors}
spec:
  selector:
    matchLabels: {app: connectors}
  template:
    metadata:
      labels: {app: connectors}
    spec:
      containers:
        - name: nucleate
          args: [worker, connectors]
          resources:
            requests: {cpu: "100m", memory: 512Mi}
            limits: {memory: 2Gi}
