"""A whole project as one zip of open formats, and back. docs/project-archive.md describes the format."""
