"""The ways into an account: passwords, one-time links, sign-up and OpenID Connect."""
