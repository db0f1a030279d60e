apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -batch
bases:
  - ../../base
configMapGenerator:
  - name: ingot-spec
    files:
      - spec.json
patchesStrategicMerge:
  - deployment.yaml
