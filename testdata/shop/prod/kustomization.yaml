namespace: prod
resources:
  - ../base
patches:
  - path: scale.yaml
