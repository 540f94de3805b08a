# The database gets a new disk for each replica. The report wants two disks that are in different zones.
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  replicas: 2
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: db
          image: registry.example.com/db:1
          resources: {requests: {cpu: "2", memory: 8Gi}}
          volumeMounts: [{name: data, mountPath: /data}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        storageClassName: disk
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 50Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: report}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: report
          image: registry.example.com/report:1
          volumeMounts:
            - {name: orders, mountPath: /orders}
            - {name: invoices, mountPath: /invoices}
      volumes:
        - {name: orders, persistentVolumeClaim: {claimName: orders}}
        - {name: invoices, persistentVolumeClaim: {claimName: invoices}}
