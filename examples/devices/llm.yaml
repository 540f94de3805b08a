# Two replicas that each want two large GPUs. The cluster has enough for one.
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: large-gpus}
spec:
  spec:
    devices:
      requests:
        - name: gpus
          exactly:
            deviceClassName: gpu.example.com
            count: 2
            selectors:
              - cel:
                  expression: device.capacity["gpu.example.com"].memory.compareTo(quantity("40Gi")) >= 0
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: llm}
spec:
  replicas: 2
  selector: {matchLabels: {app: llm}}
  template:
    metadata: {labels: {app: llm}}
    spec:
      resourceClaims:
        - {name: gpus, resourceClaimTemplateName: large-gpus}
      containers:
        - name: server
          image: example.com/llm:1
          resources:
            requests: {cpu: "4", memory: 32Gi}
            claims: [{name: gpus}]
