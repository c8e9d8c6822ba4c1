apiVersion: apps/v1
kind: Deployment
metadata:
  name: namyab-page
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: namyab
      app.kubernetes.io/component: page
  template:
    metadata:
      labels:
        app.kubernetes.io/name: namyab
        app.kubernetes.io/component: page
    spec:
      terminationGracePeriodSeconds: 15
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would pass for NAMYAB_* settings
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: page
          image: namyab
          args: [serve, --host, 0.0.0.0, --port, "8000"]
          env:
            - {name: NAMYAB_CONFIG, value: /etc/namyab/namyab.toml}
          envFrom:
            - secretRef: {name: namyab}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 2
            failureThreshold: 30
          livenessProbe:
            httpGet: {path: /, port: http}
            periodSeconds: 30
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 400Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: settings, mountPath: /etc/namyab, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: settings, configMap: {name: namyab}}
        - {name: tmp, emptyDir: {}}
---
apiVersion: v1
kind: Service
metadata:
  name: namyab-page
spec:
  selector:
    app.kubernetes.io/name: namyab
    app.kubernetes.io/component: page
  ports:
    - {name: http, port: 80, targetPort: http}
