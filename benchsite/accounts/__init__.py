"""Users, projects, members, tokens and the access log.

`authentication` turns a token into a user, within its `scopes`. A view then calls a getter in `access`, which
fetches and authorises in one step. `members` and `people` make the changes, and `log` records them.
"""
