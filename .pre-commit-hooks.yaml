- id: kube-validate
  name: validate Kubernetes manifests
  description: The API server's verdict on all that the changed files deploy. Fetches the command on first use.
  language: script
  entry: hooks/kube-validate --skip-non-manifests --allow-empty
  # Manifests, and the usual inputs of charts and generators.
  files: &inputs '\.(ya?ml|json|tpl|env|properties)$|(^|/)Kustomization$'
  # One process sees the CRDs among the files, and uses every core by itself.
  require_serial: true

- id: kube-validate-system
  name: validate Kubernetes manifests
  description: The same, with the `validate` that is on PATH.
  language: system
  entry: validate --skip-non-manifests --allow-empty
  files: *inputs
  require_serial: true
