FROM python:3.13-slim AS build
WORKDIR /src
COPY . .
ENV PIP_CONSTRAINT=/src/constraints.txt PIP_BUILD_CONSTRAINT=/src/constraints.txt
RUN python -m venv /opt/benchsite && /opt/benchsite/bin/pip install --no-cache-dir .

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home benchsite && install -d -m 700 -o benchsite -g benchsite /data
COPY --from=build /opt/benchsite /opt/benchsite
ENV PATH=/opt/benchsite/bin:$PATH BENCHSITE_DATA_DIR=/data PYTHONUNBUFFERED=1
USER benchsite
WORKDIR /home/benchsite
VOLUME /data
EXPOSE 8000

# No --preload: a process forked after polars has run hangs.
# No access log: secret links and sign-in links are paths.
# 16 of a process's threads may be waiting for reports, each for up to 600 seconds.
CMD ["sh", "-c", "benchsite migrate && exec gunicorn benchsite.wsgi --bind=0.0.0.0:8000 --workers=2 --threads=24 --timeout=660 --no-control-socket"]
