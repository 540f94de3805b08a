# Two zones with a node each, a class of zonal disks, and a disk in each zone that is bound to a claim.
apiVersion: v1
kind: Node
metadata: {name: a1, labels: {topology.kubernetes.io/zone: a}}
status: {allocatable: {cpu: "8", memory: 32Gi}}
---
apiVersion: v1
kind: Node
metadata: {name: b1, labels: {topology.kubernetes.io/zone: b}}
status: {allocatable: {cpu: "8", memory: 32Gi}}
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: a1}
spec:
  drivers: [{name: disk.example.com, nodeID: a1, topologyKeys: [topology.kubernetes.io/zone]}]
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: b1}
spec:
  drivers: [{name: disk.example.com, nodeID: b1, topologyKeys: [topology.kubernetes.io/zone]}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: disk}
provisioner: disk.example.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-a}
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  capacity: {storage: 100Gi}
  csi: {driver: disk.example.com, volumeHandle: disk-a}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [a]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: orders}
spec:
  storageClassName: disk
  volumeName: disk-a
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 100Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-b}
spec:
  storageClassName: disk
  accessModes: [ReadWriteOnce]
  capacity: {storage: 100Gi}
  csi: {driver: disk.example.com, volumeHandle: disk-b}
  nodeAffinity:
    required:
      nodeSelectorTerms:
        - matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [b]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: invoices}
spec:
  storageClassName: disk
  volumeName: disk-b
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 100Gi}}
