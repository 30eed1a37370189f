apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
spec:
  size: 11
---
# yaml-language-server: $schema=http://127.0.0.1:8099/gizmo.json
apiVersion: example.com/v1
kind: Gizmo
metadata: {name: a}
spec: {size: 6}
---
apiVersion: example.com/v1
kind: Gadget
metadata: {name: a}
