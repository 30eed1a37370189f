# The schema and the value of `self` in answers.tsv.
schema:
  type: object
  properties:
    int: {type: integer}
    number: {type: number}
    flag: {type: boolean}
    text: {type: string, maxLength: 20}
    void: {type: string, nullable: true, maxLength: 20}
    voids: {type: array, maxItems: 5, items: {type: string, nullable: true, maxLength: 20}}
    either: {x-kubernetes-int-or-string: true}
    bytes: {type: string, format: byte, maxLength: 20}
    duration: {type: string, format: duration}
    days: {type: string, format: duration}
    date: {type: string, format: date}
    time: {type: string, format: date-time}
    a-b: {type: integer}
    c.d/e__f: {type: integer}
    namespace: {type: string, maxLength: 20}
    inner: {type: object, properties: {name: {type: string, maxLength: 20}}}
    absent: {type: object, properties: {name: {type: string, maxLength: 20}}}
    open: {type: object, x-kubernetes-preserve-unknown-fields: true}
    anything: {x-kubernetes-preserve-unknown-fields: true}
    anythings: {type: array, items: {x-kubernetes-preserve-unknown-fields: true}}
    embedded: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
    map: {type: object, maxProperties: 5, additionalProperties: {type: string, maxLength: 20}}
    list: {type: array, maxItems: 5, items: {type: integer}}
    set: {type: array, maxItems: 5, x-kubernetes-list-type: set, items: {type: string, maxLength: 20}}
    pairs:
      type: array
      maxItems: 2
      items:
        type: array
        maxItems: 5
        x-kubernetes-list-type: map
        x-kubernetes-list-map-keys: [key]
        items: {type: object, required: [key], properties: {key: {type: integer}, value: {type: integer}}}
value:
  int: 5
  number: 2
  flag: true
  text: hello
  void: null
  voids: [null]
  either: 50%
  bytes: aGk=
  duration: 90s
  days: 2d
  date: "2024-05-01"
  time: "2024-05-01T10:20:30.4Z"
  a-b: 1
  c.d/e__f: 2
  namespace: "n"
  inner: {name: a}
  open: {a: 1}
  anything: 1
  embedded: {apiVersion: v1, kind: Pod, metadata: {name: a}}
  map: {a-b: x, c: "y"}
  list: [3, 1]
  set: [a, b]
  pairs: [[{key: 1, value: 1}, {key: 2}], [{key: 2}, {key: 1, value: 1}]]
