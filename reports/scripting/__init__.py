"""What the command-line client needs from the server."""
