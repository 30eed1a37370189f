# Each object says how the policies of rules.yaml treat it: `accept`, `warn` or `deny`, and then a part of the message.
---
# accept
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# deny too many: 6
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  replicas: 6
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# deny pulls always
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: web}]}}
---
# accept
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {hostNetwork: false, containers: [{name: web, image: "web:1"}]}}
---
# deny on the host network
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {hostNetwork: true, containers: [{name: web, image: "web:1"}]}}
---
# accept
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", resources: {limits: {cpu: 0.5}}}]}}
---
# accept
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", resources: {limits: {cpu: 1000m}}}]}}
---
# deny another limit
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1", resources: {limits: {cpu: 2}}}]}}
---
# deny object.metadata.namespace
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: policy-strict, labels: {policy-test: defaults}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# warn refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: warn}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: audit}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: none}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: fail}}
data: {level: info}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: fail}}
data: {level: debug}
---
# deny object.data.level
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: fail}}
---
# warn object.data.level
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: fail-warn}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: ignore}}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: ignore}}
data: {level: debug}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: conditions}}
data: {checked: "yes"}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: conditions}}
data: {checked: "no"}
---
# deny
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: conditions}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: exempt, labels: {policy-test: conditions}}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: request}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, namespace: policy-strict, labels: {policy-test: request}}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: rules}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: spared, labels: {policy-test: rules}}
---
# accept
apiVersion: v1
kind: Namespace
metadata: {name: app, labels: {policy-test: rules}}
---
# accept
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: rules}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# accept
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: params}}
spec:
  replicas: 3
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# deny at most 3
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, labels: {policy-test: params}}
spec:
  replicas: 4
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# deny at most 1
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: policy-strict, labels: {policy-test: params}}
spec:
  replicas: 2
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# deny
apiVersion: apps/v1
kind: Deployment
metadata: {name: app, namespace: kube-public, labels: {policy-test: params}}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
---
# accept
apiVersion: v1
kind: Pod
metadata: {name: app, namespace: policy-strict, labels: {policy-test: selected-params}}
spec: {containers: [{name: web, image: registry.example.com/team/web}]}
---
# deny not from registry.example.com/team/
apiVersion: v1
kind: Pod
metadata: {name: app, labels: {policy-test: selected-params}}
spec: {containers: [{name: web, image: registry.example.com/web}]}
---
# deny
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: params-needed}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: params-optional}}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: params-null}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: namespaces}}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, namespace: policy-strict, labels: {policy-test: namespaces}}
---
# accept
apiVersion: v1
kind: Namespace
metadata: {name: app, labels: {policy-test: namespaces}}
---
# deny refused
apiVersion: v1
kind: Namespace
metadata: {name: app, labels: {policy-test: namespaces, policy-level: strict}}
---
# deny refused
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: app, labels: {policy-test: namespaces}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: namespace-object}}
---
# deny refused
apiVersion: v1
kind: ConfigMap
metadata: {name: app, namespace: policy-strict, labels: {policy-test: namespace-object}}
---
# accept
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: annotation}}
data: {level: info}
---
# deny
apiVersion: v1
kind: ConfigMap
metadata: {name: app, labels: {policy-test: annotation}}
---
# accept
apiVersion: v1
kind: Secret
metadata: {name: app, labels: {policy-test: secret}}
stringData: {token: other}
---
# deny refused
apiVersion: v1
kind: Secret
metadata: {name: app, labels: {policy-test: secret}}
stringData: {token: admin}
