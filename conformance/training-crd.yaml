# A CRD with the usual sorts of rule, pattern and default, and an object of its kind. `train.py` repeats the object.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: relays.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: relays, kind: Relay}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              description: |-
                Where requests go.

                The first lane that fits is taken.
              type: object
              required: [lanes]
              properties:
                interval: {type: string, maxLength: 32, pattern: '^([0-9]+(ms|s|m|h))+$'}
                values: {type: object, x-kubernetes-preserve-unknown-fields: true}
                tags: {type: object, additionalProperties: {type: string}}
                lanes:
                  type: array
                  maxItems: 8
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  x-kubernetes-validations:
                    - rule: self.all(a, self.exists_one(b, a.port == b.port && a.mode == b.mode))
                    - rule: self.filter(it, it.mode == 'Mirror').size() <= 1
                    - rule: "!self.exists(it, has(it.path) && it.path.endsWith('/.'))"
                  items:
                    type: object
                    required: [name, port]
                    x-kubernetes-validations:
                      - rule: "self.mode in ['Direct', 'Mirror'] ? has(self.path) : true"
                      - rule: "!has(self.path) || (self.path.startsWith('/') && !self.path.contains('//'))"
                      - rule: size(self.name) > 0 && self.weight + self.port > 0
                    properties:
                      name: {type: string, minLength: 1, maxLength: 63, pattern: '^[a-z][-a-z0-9]*$'}
                      port: {type: integer, format: int32, minimum: 1, maximum: 65535}
                      mode: {type: string, enum: [Direct, Mirror, Drop], default: Direct}
                      weight: {type: integer, default: 1}
                      path: {type: string, maxLength: 256, x-kubernetes-validations: [{rule: "self.matches('^[-/a-z0-9]+$')"}]}
---
apiVersion: example.com/v1
kind: Relay
metadata: {name: shop, namespace: shop, labels: {app.kubernetes.io/name: shop}}
spec:
  interval: 10m
  values: {image: {tag: v1.2.3}, replicas: 2}
  tags: {team: sales}
  lanes:
    - {name: web, port: 8080, path: /shop}
    - {name: copy, port: 8081, path: /shop/cart, mode: Mirror, weight: 2}
    - {name: old, port: 80, mode: Drop}
