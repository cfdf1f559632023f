"""The ways into an account: passwords, one-time links, invitations, sign-up and OpenID Connect.

Each has a module of views. A password passes `throttle` first. `provider` talks to the OpenID Connect
provider, and `identities` finds its person's account. `recovery` and `tasks` mail the links that reset one.
"""
