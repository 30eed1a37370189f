openapi: 3.0.0
info: {title: Widgets, version: v1}
paths: {}
components:
  schemas:
    Resource:
      type: object
      properties:
        apiVersion: {type: string}
        kind: {type: string}
        metadata: {type: object}
    Widget:
      x-kubernetes-group-version-kind: [{group: example.com, version: v1, kind: Widget}]
      allOf:
      - $ref: '#/components/schemas/Resource'
      - required: [spec]
        properties:
          spec:
            default: {}
            allOf: [{$ref: '#/components/schemas/WidgetSpec'}]
    WidgetSpec:
      type: object
      required: [mode]
      properties:
        mode: {type: string, enum: [Fast, Safe]}
        title: {type: string}
        port: {oneOf: [{type: integer}, {type: string}]}
        memory: {$ref: '#/components/schemas/io.k8s.apimachinery.pkg.api.resource.Quantity'}
        limits: {type: object, additionalProperties: {type: integer, format: int32}}
        parts: {type: array, items: {$ref: '#/components/schemas/WidgetSpec'}}
    io.k8s.apimachinery.pkg.api.resource.Quantity:
      oneOf: [{type: string}, {type: number}]
