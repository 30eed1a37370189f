resources:
- widgets.yaml
- http://127.0.0.1:8099/map.yaml
- http://127.0.0.1:8099/shop.git//base?ref=v1
helmCharts: [{repo: 'http://127.0.0.1:8099', name: web, version: 1.x}]
