"""The ways into an account: passwords, one-time links, invitations, sign-up and OpenID Connect."""
