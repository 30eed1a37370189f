apiVersion: example.com/v1
kind: Widget
metadata: {name: small}
spec: {size: 3}
