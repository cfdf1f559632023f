"""HTTP plumbing that every app shares.

A request passes `chunked`, `guards` and `middleware`, and its body is read by `bodies` or `spooling`.
Endpoints are built from `api`. A `RefusedError` from anywhere becomes a reply in `errors`.
`waiting` and `costly` keep long requests from holding the threads that readers need.
"""
