"""The web server, under `benchsite serve` and gunicorn alike: waitress, with no way to hold all of it.

One thread, in `loop`, does all that waits for a client, on `connections`. A whole request is given one of the
`threads`, which leaves a whole reply in `replies`. A costly one is passed on to the process in `background`.
"""
