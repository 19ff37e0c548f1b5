# From the repository's root: docker build -f deploy/Dockerfile -t edgesieve .
FROM python:3.12-slim-bookworm AS build
COPY . /source
RUN python -m venv /opt/edgesieve && /opt/edgesieve/bin/pip install --no-cache-dir /source

FROM python:3.12-slim-bookworm
# Pango lays out the PDF. The fonts are for names in scripts that the report's own font lacks.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0 \
        fonts-dejavu-core fonts-noto-cjk tini tzdata \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --create-home edgesieve \
    && install -d -o edgesieve -g edgesieve /desk
COPY --from=build /opt/edgesieve /opt/edgesieve
ENV PATH=/opt/edgesieve/bin:$PATH \
    DO_NOT_TRACK=1 \
    PREFECT_SERVER_ANALYTICS_ENABLED=false
USER 1000:1000
WORKDIR /desk
ENTRYPOINT ["tini", "--"]
CMD ["edgesieve", "serve"]
