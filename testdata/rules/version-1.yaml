version: 1
rules:
  - id: operators
    description: Each check fails on the field of its name.
    match: {kind: [ConfigMap], apiVersion: v1, name: oper*, namespace: default}
    each: data
    validate:
      - {path: equals, equals: 2}
      - {path: notEquals, notEquals: 1}
      - {path: in, in: [2, 3]}
      - {path: notIn, notIn: [1]}
      - {path: lt, lt: 1}
      - {path: le, le: 500m}
      - {path: gt, gt: 1}
      - {path: ge, ge: 1Ki}
      - {path: multipleOf, multipleOf: 2}
      - {path: matches, matches: ^2$}
      - {path: exists, exists: false}
      - {path: [equals, unique], unique: true}
      - {path: cel, cel: self != object.data.equals}
      - {path: allOf, allOf: [{equals: 1}, {equals: 2}]}
      - {path: anyOf, anyOf: [{equals: 2}, {equals: 3}]}
      - {path: not, not: {equals: 1}}

  - id: paths
    severity: warning
    match:
      labels: {team: [shop, blog]}
      where: [{some: data.keys(), equals: app.json}]
    exclude:
      - labels: {matchLabels: {team: shop}, matchExpressions: [{key: old, operator: Exists}]}
    each: data["app.json"].json()
    nested: parts[*]
    project:
      own: ["ports[0]", "hosts[name=web].port", "extra.values()", "more.*"]
      others: {from: {kind: ConfigMap, anyNamespace: true}, path: metadata.name}
    validate:
      - {path: "**.target", in: {ref: own}, message: "{kind} {namespace}/{name}: {value} at {path}", help: use a port}
      - {path: map, allOf: [{path: ., in: {ref: others}}, {path: $.metadata.name, exists: true}]}
    message: no map is named {value}
    help: add it
