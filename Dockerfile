ARG BASE=python:3.14-slim

FROM ${BASE} AS build
RUN python3 -m venv /opt/brinell
COPY requirements.lock /source/
RUN /opt/brinell/bin/pip install --no-cache-dir --require-hashes -r /source/requirements.lock
COPY pyproject.toml README.md LICENSE /source/
COPY app /source/app
COPY models /source/models
RUN /opt/brinell/bin/pip install --no-cache-dir --no-deps /source

FROM ${BASE}
RUN useradd --system --uid 10001 --user-group --home-dir /data brinell \
    && install -d -o brinell -g brinell -m 700 /data
COPY --from=build /opt/brinell /opt/brinell
# All that is written goes to the volume, so the root may be read-only. A new volume begins with
# the kernels for the processor that built the image; on another, the first start compiles its own.
ENV PATH=/opt/brinell/bin:$PATH \
    BRINELL_HOST=0.0.0.0 \
    BRINELL_DATA_DIR=/data \
    BRINELL_CREATE_ADMIN_KEY=true \
    NUMBA_CACHE_DIR=/data/cache \
    TMPDIR=/data \
    PYTHONDONTWRITEBYTECODE=1
USER 10001:10001
WORKDIR /data
RUN python -c "from brinell.service.diagnosis.warm_up import warm_up; \
from brinell.service.models.registry import ShippedRegistry; warm_up(ShippedRegistry(), 2)"
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s CMD ["brinell", "health"]
ENTRYPOINT ["brinell"]
CMD ["serve"]
