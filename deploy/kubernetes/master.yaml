apiVersion: v1
kind: Service
metadata:
  name: master
spec:
  selector: {app: millrace-master}
  ports:
    - {name: grpc, port: 7070}
    - {name: http, port: 8080}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: master
spec:
  serviceName: master
  replicas: 1
  selector:
    matchLabels: {app: millrace-master}
  template:
    metadata:
      labels: {app: millrace-master}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: master
          image: millrace
          args: [mr-master]
          env:
            # Where `kubectl port-forward` puts the status page.
            - {name: MR_PUBLIC_URL, value: "http://127.0.0.1:8080"}
          envFrom:
            - secretRef: {name: storage, optional: true}
          ports:
            - {name: grpc, containerPort: 7070}
            - {name: http, containerPort: 8080}
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: http}
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: state, mountPath: /var/lib/millrace}
            - {name: credentials, mountPath: /run/millrace, readOnly: true}
      volumes:
        - name: credentials
          secret: {secretName: credentials, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 10Gi}
