apiVersion: apps/v1
kind: Deployment
metadata:
  name: worker
spec:
  replicas: 3
  selector:
    matchLabels: {app: millrace-worker}
  template:
    metadata:
      labels: {app: millrace-worker}
    spec:
      automountServiceAccountToken: false
      # Time to drain: to finish its tasks, and to serve the map output that is still needed.
      terminationGracePeriodSeconds: 600
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: worker
          image: millrace
          args: [mr-worker]
          env:
            - name: MR_ADVERTISE
              valueFrom:
                fieldRef: {fieldPath: status.podIP}
          envFrom:
            - secretRef: {name: storage, optional: true}
          ports:
            - {name: shuffle, containerPort: 7071}
          readinessProbe:
            tcpSocket: {port: shuffle}
          livenessProbe:
            tcpSocket: {port: shuffle}
            initialDelaySeconds: 10
            timeoutSeconds: 10
          # The worker takes its number of slots from these limits.
          resources:
            limits: {cpu: "2", memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: work, mountPath: /var/cache/millrace}
            - {name: credentials, mountPath: /run/millrace, readOnly: true}
      volumes:
        - name: work
          emptyDir: {}
        - name: credentials
          secret: {secretName: credentials, defaultMode: 0440}
