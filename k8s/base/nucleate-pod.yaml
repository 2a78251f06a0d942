# What every pod of Nucleate's own image has. The secret `nucleate` is yours to make.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: nucleate
          image: nucleate
          env:
            - {name: POSTGRES_PASSWORD, valueFrom: {secretKeyRef: {name: nucleate, key: POSTGRES_PASSWORD}}}
            - {name: REDIS_PASSWORD, valueFrom: {secretKeyRef: {name: nucleate, key: REDIS_PASSWORD}}}
            - {name: NUCLEATE_QDRANT_KEY, valueFrom: {secretKeyRef: {name: nucleate, key: QDRANT_KEY}}}
            - {name: NUCLEATE_DATABASE_URL, value: "postgresql://nucleate:$(POSTGRES_PASSWORD)@postgresql/nucleate"}
            - {name: NUCLEATE_REDIS_URL, value: "redis://:$(REDIS_PASSWORD)@redis"}
            - {name: NUCLEATE_QDRANT_URL, value: "http://qdrant:6333"}
          envFrom:
            - configMapRef: {name: nucleate, optional: true}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
            - {name: shm, mountPath: /dev/shm}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: tmp, emptyDir: {}}
        - {name: shm, emptyDir: {medium: Memory}}
