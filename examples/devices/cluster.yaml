# Three nodes: one with two large GPUs, one with four small ones, and one with none.
apiVersion: v1
kind: Node
metadata: {name: gpu-large}
status: {allocatable: {cpu: "32", memory: 256Gi, pods: "110"}}
---
apiVersion: v1
kind: Node
metadata: {name: gpu-small}
status: {allocatable: {cpu: "32", memory: 128Gi, pods: "110"}}
---
apiVersion: v1
kind: Node
metadata: {name: general}
status: {allocatable: {cpu: "16", memory: 64Gi, pods: "110"}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors:
    - cel: {expression: device.driver == "gpu.example.com"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-large}
spec:
  driver: gpu.example.com
  nodeName: gpu-large
  pool: {name: gpu-large, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 80Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-small}
spec:
  driver: gpu.example.com
  nodeName: gpu-small
  pool: {name: gpu-small, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-2, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-3, capacity: {memory: {value: 24Gi}}}
