- id: kube-validate
  name: validate Kubernetes manifests
  description: Gives the API server's verdict on the changed manifests. Builds the command on first use.
  language: rust
  entry: validate --skip-non-manifests --allow-empty
  types: [yaml]
  # One process sees the CRDs among the files, and uses every core by itself.
  require_serial: true

- id: kube-validate-system
  name: validate Kubernetes manifests
  description: The same, with the `validate` that is on PATH.
  language: system
  entry: validate --skip-non-manifests --allow-empty
  types: [yaml]
  require_serial: true
