apiVersion: batch/v1
kind: CronJob
metadata:
  name: namyab-reprocess
spec:
  schedule: "30 0 * * *"
  timeZone: Asia/Tehran
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 3600
  jobTemplate:
    spec:
      activeDeadlineSeconds: 25200  # an hour past --max-time
      backoffLimit: 3
      # Status 1: the run finished, but some articles failed, and would fail again.
      podFailurePolicy:
        rules:
          - action: FailJob
            onExitCodes: {containerName: reprocess, operator: In, values: [1]}
      template:
        metadata:
          labels:
            app.kubernetes.io/name: namyab
            app.kubernetes.io/component: reprocess
        spec:
          restartPolicy: Never
          automountServiceAccountToken: false
          enableServiceLinks: false  # they would pass for NAMYAB_* settings
          securityContext:
            runAsNonRoot: true
            runAsUser: 10001
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: reprocess
              image: namyab
              args: [reprocess, --max-time, 6h, --workers, "2"]
              env:
                - {name: NAMYAB_CONFIG, value: /etc/namyab/namyab.toml}
              envFrom:
                - secretRef: {name: namyab}
              resources:
                requests: {cpu: "2", memory: 1200Mi}
                limits: {memory: 2Gi}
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
