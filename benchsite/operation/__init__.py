"""Running a site: health, metrics, logs and backups."""
