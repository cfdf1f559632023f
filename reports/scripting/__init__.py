"""What the command-line client needs from the server.

`zipapp` packs `benchsite.client` into one file to download. `api` parses a report's text for it, and replies
with the files to send.
"""
