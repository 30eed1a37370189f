# A CRD with rules about `oldSelf` in each sort of place, and objects of its kind. Give it as `--crd` and as starters.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: databases, kind: Database}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, properties: {phase: {type: string}}}
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(oldSelf.region) || has(self.region)", message: region cannot be removed, fieldPath: .region}
              properties:
                engine: {type: string, maxLength: 64, default: postgres, x-kubernetes-validations: [{rule: self == oldSelf}]}
                region: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: self == oldSelf, message: is immutable}]}
                size: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf, message: can only grow}]}
                tier:
                  type: integer
                  x-kubernetes-validations:
                    - {rule: "oldSelf.hasValue() ? self <= oldSelf.value() + 1 : self < 100", optionalOldSelf: true}
                zones:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: set
                  items: {type: string, maxLength: 64}
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                backup:
                  type: object
                  x-kubernetes-validations: [{rule: self == oldSelf}]
                  properties: {bucket: {type: string, maxLength: 64}, days: {type: integer, default: 7}}
                limits:
                  type: object
                  properties: {connections: {type: integer}, note: {type: string, nullable: true}}
                quotas:
                  type: object
                  maxProperties: 8
                  additionalProperties: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}
                users:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name, host]
                  items:
                    type: object
                    required: [name]
                    properties:
                      name: {type: string, maxLength: 64}
                      host: {type: string, maxLength: 64, default: any}
                      uid: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}
---
apiVersion: example.com/v1
kind: Database
metadata: {name: full}
spec:
  engine: mysql
  region: north
  size: 10
  tier: 1
  zones: [a, b]
  backup: {bucket: dumps}
  limits: {connections: 5}
  quotas: {tables: 30}
  users: [{name: app, uid: 1}, {name: app, host: local, uid: 2}]
---
apiVersion: example.com/v1
kind: Database
metadata: {name: bare}
spec: {size: 1}
