# Explores seeds 0 to 199,999 in twenty pods. A pod that finds a failure prints the shrunk scenarios to its log.
# Put the scenario in place first: kubectl create configmap orgsim-scenario --from-file=happy.yaml
apiVersion: batch/v1
kind: Job
metadata:
  name: orgsim-explore
spec:
  completionMode: Indexed
  completions: 20
  parallelism: 10
  backoffLimitPerIndex: 0
  template:
    spec:
      restartPolicy: Never
      volumes:
        - {name: scenario, configMap: {name: orgsim-scenario}}
      containers:
        - name: explore
          image: orgsim
          env: [{name: RUNS, value: "10000"}]
          volumeMounts: [{name: scenario, mountPath: /scenario}]
          resources: {requests: {cpu: 2}}
          command: [sh, -c]
          args:
            - >-
              orgsim explore /scenario/happy.yaml --jobs 2 --runs "$RUNS"
              --seed "$(expr "$JOB_COMPLETION_INDEX" '*' "$RUNS")" --out found || { cat found/*.yaml; exit 1; }
