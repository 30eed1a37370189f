apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replcas: 5
  template:
    spec:
      containers:
        - name: server
          resources:
            requests:
              memory: 256Mi
