version: 1
ruleset: 1
kubernetes-version: ["1.33", "1.34"]
enable-api: [resource.k8s.io/v1beta1]
exclude: [vendor]
skip: [SealedSecret]
reject: [v1/Endpoints]
skip-non-manifests: false
allow-empty: false
placeholders: true
set: {SPACE: shop}
sops: true
crd: []
schema: []
schema-location: []
values: []
rules: []
offline: true
ignore-missing-schemas: true
cluster: false
complete: false
dry-run: none
deny-warnings: true
fail-fast: false
output: text
report: {sarif: out/validate.sarif}
quiet: false
verbose: false
color: never
jobs: 2
severity:
  deprecated-api: error
  duplicate-object: "off"
acknowledge:
  - rule: unknown-field
    reason: our fork reads it
    files: legacy/**
    kind: Deployment
    name: web
    namespace: shop
    path: spec.template.spec.containers[*].imagee
