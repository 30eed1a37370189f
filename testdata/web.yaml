apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
        - name: server
          imagee: nginx:1.27
          ports:
            - name: internal-metrics
              containerPort: 9090
          resources:
            requests:
              memory: 256Mi
            limits:
              memory: 128Mi
