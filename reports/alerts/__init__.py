"""Telling people and programs of findings.

`announcing` hears the signals of `reports.history`. It puts entries in the inbox of whoever is `watching`,
and has `webhooks` queue a delivery for each of the project's. A job in `tasks` builds its `payload`, and
`sending` signs it and posts it to an address that `destinations` allows.
"""
