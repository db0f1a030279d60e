# For the Prometheus operator, and for Grafana's sidecar that loads dashboards from ConfigMaps.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - pod-monitor.yaml
  - alerts.yaml
configMapGenerator:
  - name: ingot-dashboard
    files:
      - dashboard.json
generatorOptions:
  disableNameSuffixHash: true
  labels:
    grafana_dashboard: "1"
