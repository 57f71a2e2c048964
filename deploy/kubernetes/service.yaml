# Gives each node a name of its own, at which other nodes and clients reach it.
apiVersion: v1
kind: Service
metadata:
  name: recalld
spec:
  clusterIP: None
  # A node looks up its own name as it joins, and may be given teams before a probe has seen it.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: recalld
  ports:
    - name: grpc
      port: 7411
      targetPort: grpc
