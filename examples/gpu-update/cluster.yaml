# A cluster written by hand: three GPU nodes, three general ones, and a model server that is already running.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Node
    metadata: {name: gpu-a1, labels: {pool: gpu, topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: "32", memory: 256Gi, pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: gpu-a2, labels: {pool: gpu, topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: "32", memory: 256Gi, pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: gpu-b1, labels: {pool: gpu, topology.kubernetes.io/zone: b}}
    status: {allocatable: {cpu: "32", memory: 128Gi, pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: general-1, labels: {pool: general, topology.kubernetes.io/zone: a}}
    status: {allocatable: {cpu: "16", memory: 128Gi, pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: general-2, labels: {pool: general, topology.kubernetes.io/zone: b}}
    status: {allocatable: {cpu: "16", memory: 128Gi, pods: "110"}}
  - apiVersion: v1
    kind: Node
    metadata: {name: general-3, labels: {pool: general, topology.kubernetes.io/zone: c}}
    status: {allocatable: {cpu: "16", memory: 128Gi, pods: "110"}}
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.nvidia.com}
spec:
  selectors:
    - cel: {expression: device.driver == "gpu.nvidia.com"}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-a1}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-a1
  pool: {name: gpu-a1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 80Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-a2}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-a2
  pool: {name: gpu-a2, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, capacity: {memory: {value: 80Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 80Gi}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata: {name: gpu-b1}
spec:
  driver: gpu.nvidia.com
  nodeName: gpu-b1
  pool: {name: gpu-b1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-1, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-2, capacity: {memory: {value: 24Gi}}}
    - {name: gpu-3, capacity: {memory: {value: 24Gi}}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: two-large-gpus}
spec:
  spec:
    devices:
      requests:
        - name: gpu
          exactly:
            deviceClassName: gpu.nvidia.com
            count: 2
            selectors:
              - cel: {expression: 'device.capacity["gpu.nvidia.com"].memory.compareTo(quantity("40Gi")) >= 0'}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: llm}
spec:
  replicas: 2
  selector:
    matchLabels: {app: llm}
  template:
    metadata:
      labels: {app: llm}
    spec:
      resourceClaims:
        - {name: gpus, resourceClaimTemplateName: two-large-gpus}
      containers:
        - name: server
          image: example.com/llm:1.0
          resources:
            requests: {cpu: "8", memory: 64Gi}
            claims: [{name: gpus}]
