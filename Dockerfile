# docker build -t recalld .
# docker run -d -p 127.0.0.1:7411:7411 -v recalld:/data recalld
#
# recalld has no authentication: publish its port on 127.0.0.1 only.

FROM python:3.13-slim AS build
COPY . /source
RUN python -m venv /opt/recalld \
    && /opt/recalld/bin/pip install --no-cache-dir --constraint /source/requirements.lock /source

FROM python:3.13-slim
COPY --from=build /opt/recalld /opt/recalld
ENV PATH=/opt/recalld/bin:$PATH
RUN useradd --create-home --uid 7411 recalld && install -d -o recalld -g recalld -m 700 /data
USER 7411

# Both are cached in the user's home, which must stay writable: the kernels are compiled for this
# processor, and on another kind they are compiled again at the first start.
RUN python -c 'from recalld.embedding import open_embedder; open_embedder().embed(["x"])' \
    && python -c 'import recalld.service'

VOLUME /data
EXPOSE 7411
HEALTHCHECK --start-period=90s CMD ["python", "-c", "import sys, grpc; \
from grpc_health.v1 import health_pb2 as pb, health_pb2_grpc as rpc; \
channel = grpc.insecure_channel('127.0.0.1:7411', [('grpc.enable_http_proxy', 0)]); \
answer = rpc.HealthStub(channel).Check(pb.HealthCheckRequest(), timeout=5); \
sys.exit(answer.status != answer.SERVING)"]

# Options given to `docker run` are added to these.
ENTRYPOINT ["recalld", "serve", "--data", "/data", "--listen", "0.0.0.0:7411"]
