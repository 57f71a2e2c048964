apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: recalld
spec:
  serviceName: recalld
  replicas: 3
  podManagementPolicy: OrderedReady # One node starts first, so that there is one first key.
  minReadySeconds: 10
  # No erasure can reach the disk of a node that never starts again.
  persistentVolumeClaimRetentionPolicy:
    whenScaled: Delete
    whenDeleted: Delete
  selector:
    matchLabels:
      app.kubernetes.io/name: recalld
  template:
    metadata:
      labels:
        app.kubernetes.io/name: recalld
    spec:
      enableServiceLinks: false # They would set RECALLD_* variables, which stop the start.
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 7411
        runAsGroup: 7411
        fsGroup: 7411
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: recalld
      containers:
        - name: recalld
          image: recalld
          ports:
            - name: grpc
              containerPort: 7411
          # RECALLD_CLUSTER, RECALLD_OBJECTS, and the credentials of both.
          envFrom:
            - secretRef:
                name: recalld
          env:
            - name: NAMESPACE
              valueFrom:
                fieldRef:
                  fieldPath: metadata.namespace
            - name: RECALLD_NODE_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: RECALLD_ADVERTISE
              value: $(RECALLD_NODE_NAME).recalld.$(NAMESPACE).svc:7411
            - name: RECALLD_TLS_CERT
              value: /tls/tls.crt
            - name: RECALLD_TLS_KEY
              value: /tls/tls.key
            - name: RECALLD_TLS_PEER_CA
              value: /tls/ca.crt
            - name: RECALLD_LOG_FORMAT
              value: json
          # Kubernetes' gRPC probe has no TLS. The port opens once the kernels are compiled and
          # PostgreSQL and the object store have answered.
          startupProbe:
            tcpSocket:
              port: grpc
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            tcpSocket:
              port: grpc
            periodSeconds: 5
          livenessProbe:
            tcpSocket:
              port: grpc
            periodSeconds: 10
            failureThreshold: 6
          # No limit on CPU: a node that is throttled could miss its heartbeats.
          resources:
            requests:
              cpu: "2"
              memory: 4Gi
            limits:
              memory: 4Gi
          # The root stays writable: on another kind of processor, the kernels are compiled again.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
            - name: tls
              mountPath: /tls
              readOnly: true
      volumes:
        - name: tls
          secret:
            secretName: recalld-tls
            defaultMode: 288 # 0440
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 100Gi
