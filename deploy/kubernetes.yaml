# Three nodes behind a Service. docs/deployment.md shows how to make the Secret that they read.
# This file has never been applied to a cluster, and the image has never been built.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: tierfeed
spec:
  replicas: 3
  selector:
    matchLabels: {app: tierfeed}
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  template:
    metadata:
      labels: {app: tierfeed}
    spec:
      # More than the drain delay plus the 25 s that a node gives its last requests.
      terminationGracePeriodSeconds: 35
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app: tierfeed}
      containers:
        - name: tierfeed
          image: registry.example.com/tierfeed:VERSION
          args: [serve]
          env:
            - {name: TIERFEED_ADDR, value: ":8080"}
            - {name: TIERFEED_PUBLIC_URL, value: "https://feed.example.com"}
            - {name: TIERFEED_CACHE_SIZE, value: 256MiB}
            - {name: TIERFEED_DRAIN_DELAY, value: 5s}
          envFrom:
            - secretRef: {name: tierfeed}
          ports:
            - {name: http, containerPort: 8080}
          resources:
            # Memory is twice the cache plus 64 MiB. Change the two together.
            requests: {cpu: 500m, memory: 576Mi}
            limits: {memory: 576Mi}
          # A node listens only once it has migrated the schema. This allows ten minutes for that.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 300
          # Not /readyz, or a database outage would restart every node.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 3
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            # Uploads pass through here.
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: tierfeed
spec:
  selector: {app: tierfeed}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: tierfeed
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: tierfeed}
