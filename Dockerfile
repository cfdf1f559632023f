FROM python:3.13-slim-trixie AS build
WORKDIR /src
COPY . .
ENV PIP_CONSTRAINT=/src/constraints.txt PIP_BUILD_CONSTRAINT=/src/constraints.txt
RUN python -m venv /opt/benchsite && /opt/benchsite/bin/pip install --no-cache-dir .
# polars' usual build needs AVX2, which old and generic virtual processors lack.
RUN /opt/benchsite/bin/python -W error::RuntimeWarning -c 'import polars' || /opt/benchsite/bin/pip install --no-cache-dir 'polars[rtcompat]'

FROM python:3.13-slim-trixie
# For `benchsite backup`. pg_dump must be as new as the server in docker-compose.yml.
RUN apt-get update && apt-get install --yes --no-install-recommends postgresql-client-17 && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 1000 --user-group --create-home benchsite && install -d -m 700 -o benchsite -g benchsite /data
COPY --from=build /opt/benchsite /opt/benchsite
ENV PATH=/opt/benchsite/bin:$PATH BENCHSITE_DATA_DIR=/data PYTHONUNBUFFERED=1
# By number, which is how Kubernetes can tell that it is not root.
USER 1000:1000
WORKDIR /home/benchsite
VOLUME /data
EXPOSE 8000

CMD ["sh", "-c", "benchsite migrate && exec gunicorn --config=python:benchsite.gunicorn --bind=0.0.0.0:8000"]
