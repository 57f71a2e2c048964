# A cluster of three nodes on one machine, to try it out. docs/cluster.md has the steps.
# The secrets come from the environment, or from a file .env beside this one.
name: recalld

x-settings: &settings
  RECALLD_CLUSTER: postgresql://recalld@postgres/recalld
  RECALLD_OBJECTS: s3://recalld
  RECALLD_INSECURE: "true" # No TLS: the nodes call each other within this machine.
  PGPASSWORD: ${POSTGRES_PASSWORD:?set it to a random secret}
  AWS_ENDPOINT_URL: http://objects:8333
  AWS_ALLOW_HTTP: "true"
  AWS_ACCESS_KEY_ID: recalld
  AWS_SECRET_ACCESS_KEY: ${OBJECTS_SECRET:?set it to a random secret}

x-node: &node
  build: ..
  restart: unless-stopped
  stop_grace_period: 30s
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  # One node starts first, so that there is one first key.
  depends_on:
    node1: {condition: service_healthy}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: recalld
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it to a random secret}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      # By TCP, because the server that sets the database up listens only on a socket.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=recalld]
      interval: 2s
      start_period: 60s

  objects:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command:
      - server
      - -dir=/data
      - -master.telemetry=false
      - -master.volumeSizeLimitMB=1024
      - -volume.max=0
      # Only S3 asks for a secret, so the other parts stay inside the container.
      - -ip=127.0.0.1
      - -ip.bind=127.0.0.1
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: recalld
      AWS_SECRET_ACCESS_KEY: ${OBJECTS_SECRET:?set it to a random secret}
    volumes: ["objects:/data"]
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]
      interval: 2s
      start_period: 60s

  node1:
    <<: *node
    environment:
      <<: *settings
      RECALLD_NODE_NAME: node1
      RECALLD_ADVERTISE: node1:7411
    ports: ["127.0.0.1:7411:7411"]
    volumes: ["node1:/data"]
    depends_on:
      postgres: {condition: service_healthy}
      objects: {condition: service_healthy}

  node2:
    <<: *node
    environment:
      <<: *settings
      RECALLD_NODE_NAME: node2
      RECALLD_ADVERTISE: node2:7411
    ports: ["127.0.0.1:7412:7411"]
    volumes: ["node2:/data"]

  node3:
    <<: *node
    environment:
      <<: *settings
      RECALLD_NODE_NAME: node3
      RECALLD_ADVERTISE: node3:7411
    ports: ["127.0.0.1:7413:7411"]
    volumes: ["node3:/data"]

volumes:
  postgres:
  objects:
  node1:
  node2:
  node3:
