import benchsite.import_path  # noqa: F401 - before any other import

# isort: split
from benchsite.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
