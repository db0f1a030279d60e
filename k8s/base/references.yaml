# Lets Kustomize put the spec's hashed name into the FlinkDeployment, so that a changed spec is an upgrade.
nameReference:
  - kind: ConfigMap
    fieldSpecs:
      - kind: FlinkDeployment
        path: spec/podTemplate/spec/volumes/configMap/name
