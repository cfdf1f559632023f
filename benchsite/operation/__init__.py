"""Running a site: probes, the request log, metrics and backups.

`middleware` answers probes from `views`, and logs and times every other request. `tallies` adds the times up
in the database, where `metrics` reads them for Prometheus.
"""
