# Applies a reviewed plan from four pods, each of which takes its own part of the fleet.
apiVersion: batch/v1
kind: Job
metadata:
  name: mikromcp-apply
spec:
  completionMode: Indexed
  completions: 4 # the N of `--shard I/N` below
  parallelism: 4
  # A failed rollout is for a person to look at, not for another try.
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      # SIGTERM makes mikromcp undo the applies in flight, and one may have to wait for its guard.
      terminationGracePeriodSeconds: 180
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
      containers:
        - name: mikromcp
          # Your own image: mikromcp's, plus routers.yaml, state/ and plan.json in /fleet.
          image: YOUR_FLEET_IMAGE
          workingDir: /fleet
          command:
            - sh
            - -c
            - exec mikromcp apply plan.json --config routers.yaml --yes --canary 1 --shard "$((JOB_COMPLETION_INDEX + 1))/4"
          env:
            - {name: MIKROMCP_DATA_DIR, value: /data}
          envFrom:
            - secretRef: {name: routers-write} # FLEET_USER, FLEET_PASS and MIKROMCP_JOURNAL_KEY
          volumeMounts:
            - {name: journal, mountPath: /data}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: journal
          persistentVolumeClaim: {claimName: mikromcp-journal} # ReadWriteMany, and writable by user 65532
