"""What a site answers, in a form that can be kept beside its backup and compared with a later release's."""

import hashlib

from tests.running import BENCHSITE, Client, served

ADDRESS = "http://bench.example"  # in place of the site's own, whose port changes
PROJECT = "/projects/perf"
DATASET, REPORT = f"{PROJECT}/datasets/runs", f"{PROJECT}/reports/study"


def serving(folder, environment):
    return served([BENCHSITE, "serve", "--port", "0"], folder, environment)


def client_of(site, credentials, reader):
    client = Client(site.url, credentials.get(reader))
    if reader in ("link", "anonymous"):
        del client.headers["Authorization"]
    if reader == "link":
        client.headers["Benchsite-Link"] = credentials["link"]
    return client


def answer(site, client, path):
    reply = client.get(path)
    if "json" not in reply.headers["Content-Type"]:
        return {"status": reply.status_code, "sha256": hashlib.sha256(reply.content).hexdigest()}
    reply._content = reply.content.replace(site.url.encode(), ADDRESS.encode())
    return {"status": reply.status_code} | ({"json": reply.json()} if reply.ok else {})


def without_additions(now, then):
    """A later release may add fields, and change nothing else."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: without_additions(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [without_additions(*pair) for pair in zip(now, then, strict=True)]
    return now
