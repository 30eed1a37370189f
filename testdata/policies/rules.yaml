# Each policy applies to the objects whose label `policy-test` names it.
apiVersion: v1
kind: Namespace
metadata: {name: policy-strict, labels: {policy-level: strict}}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: policy-limits, labels: {policy-params: registry}}
data: {replicas: "3", registry: registry.example.com/}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: policy-limits, namespace: policy-strict}
data: {replicas: "1"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: policy-team, labels: {policy-params: registry}}
data: {registry: registry.example.com/team/}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-defaults}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}
  variables:
    - {name: pod, expression: object.spec.template.spec}
    - {name: web, expression: "variables.pod.containers[0]"}
  validations:
    - expression: object.spec.replicas <= 5
      messageExpression: "'too many: ' + string(object.spec.replicas)"
    - {expression: "variables.web.imagePullPolicy == 'IfNotPresent'", message: pulls always}
    - {expression: "!has(variables.pod.hostNetwork)", message: on the host network}
    - expression: "!has(variables.web.resources.limits) || variables.web.resources.limits.cpu in ['500m', '1']"
      messageExpression: object.missing + ''
      message: another limit
    - expression: object.metadata.namespace == 'default' && object.spec.strategy.rollingUpdate.maxSurge == '25%'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-defaults}
spec:
  policyName: test-defaults
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: defaults}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-warn}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-warn}
spec:
  policyName: test-warn
  validationActions: [Warn, Audit]
  matchResources:
    objectSelector: {matchLabels: {policy-test: warn}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-audit}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-audit}
spec:
  policyName: test-audit
  validationActions: [Audit]
  matchResources:
    objectSelector: {matchLabels: {policy-test: audit}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-fail}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  validations: [{expression: "object.data.level == 'info'", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-fail}
spec:
  policyName: test-fail
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: fail}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-fail-warn}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  validations: [{expression: "object.data.level == 'info'", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-fail-warn}
spec:
  policyName: test-fail-warn
  validationActions: [Warn]
  matchResources:
    objectSelector: {matchLabels: {policy-test: fail-warn}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-ignore}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  failurePolicy: Ignore
  validations: [{expression: "object.data.level == 'info'", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-ignore}
spec:
  policyName: test-ignore
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: ignore}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-conditions}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  matchConditions:
    - {name: marked, expression: "object.data.checked == 'yes'"}
    - {name: not-exempt, expression: "!request.name.startsWith('exempt')"}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-conditions}
spec:
  policyName: test-conditions
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: conditions}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-request}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  validations:
    - expression: >-
        !(request.operation == 'CREATE' && oldObject == null && request.kind.kind == 'ConfigMap'
        && request.resource.resource == 'configmaps' && request.namespace == 'default' && !has(request.subResource))
      message: refused
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-request}
spec:
  policyName: test-request
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: request}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-rules}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: ["*"], apiVersions: [v1], resources: ["*"], scope: Namespaced}
      - {operations: [UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces]}
    excludeResourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps], resourceNames: [spared]}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-rules}
spec:
  policyName: test-rules
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: rules}}
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: ["*"]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-params}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
    - expression: object.spec.replicas <= int(params.data.replicas)
      messageExpression: "'at most ' + params.data.replicas"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-params}
spec:
  policyName: test-params
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: params}}
  paramRef: {name: policy-limits, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-selected-params}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
    - expression: object.spec.containers.all(c, c.image.startsWith(params.data.registry))
      messageExpression: "'not from ' + params.data.registry"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-selected-params}
spec:
  policyName: test-selected-params
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: selected-params}}
  paramRef: {namespace: default, selector: {matchLabels: {policy-params: registry}}, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-params-needed}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-params-needed}
spec:
  policyName: test-params-needed
  validationActions: [Warn]
  matchResources:
    objectSelector: {matchLabels: {policy-test: params-needed}}
  paramRef: {name: policy-absent, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-params-optional}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-params-optional}
spec:
  policyName: test-params-optional
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: params-optional}}
  paramRef: {name: policy-absent, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-params-null}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations: [{expression: params != null, message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-params-null}
spec:
  policyName: test-params-null
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: params-null}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-namespaces}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [namespaces]}
      - {operations: [CREATE, UPDATE], apiGroups: [rbac.authorization.k8s.io], apiVersions: [v1], resources: [clusterroles]}
  validations: [{expression: "false", message: refused}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-namespaces}
spec:
  policyName: test-namespaces
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: namespaces}}
    namespaceSelector: {matchLabels: {policy-level: strict}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-namespace-object}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  validations:
    - {expression: "!('policy-level' in namespaceObject.metadata.labels)", message: refused}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-namespace-object}
spec:
  policyName: test-namespace-object
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: namespace-object}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-annotation}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [configmaps]}
  auditAnnotations: [{key: level, valueExpression: "string(object.data.level)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-annotation}
spec:
  policyName: test-annotation
  validationActions: [Audit]
  matchResources:
    objectSelector: {matchLabels: {policy-test: annotation}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: test-secret}
spec:
  matchConstraints:
    resourceRules:
      - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [secrets]}
  validations:
    - {expression: "object.type == 'Opaque' && object.data.token != 'YWRtaW4='", message: refused}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: test-secret}
spec:
  policyName: test-secret
  validationActions: [Deny]
  matchResources:
    objectSelector: {matchLabels: {policy-test: secret}}
