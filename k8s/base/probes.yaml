apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      containers:
        - name: nucleate
          ports:
            - {name: probes, containerPort: 9090}
          startupProbe: {httpGet: {path: /livez, port: probes}, periodSeconds: 2, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /livez, port: probes}, timeoutSeconds: 10}
          readinessProbe: {httpGet: {path: /readyz, port: probes}, timeoutSeconds: 10}
