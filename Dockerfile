# docker build -t recalld .
# docker run -d -p 127.0.0.1:7411:7411 -v recalld:/data recalld
#
# The first start prints an API key. Without TLS, publish the port on 127.0.0.1 only.

FROM python:3.14-slim AS build
COPY . /source
RUN python -m venv /opt/recalld \
    && /opt/recalld/bin/pip install --no-cache-dir --constraint /source/requirements.lock \
        "/source[cluster]"

FROM python:3.14-slim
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
# The port opens only once the server is ready, and this needs no certificate under mutual TLS.
HEALTHCHECK --start-period=90s CMD ["python", "-c", \
    "import socket; socket.create_connection(('127.0.0.1', 7411), 5).close()"]

# Options given to `docker run` are added to these.
ENTRYPOINT ["recalld", "serve", "--data", "/data", "--listen", "0.0.0.0:7411", "--first-key"]
