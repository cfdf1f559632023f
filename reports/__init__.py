"""Reports: their revisions, who may read them, and all that is built on them.

`publishing` saves a text, and `revisions` fixes the uploads that it reads. A job in `tasks` computes its
tables with `analysis`, and stores them. A request gets a `ReportAccess` from `access`, and `pages`, `api` and
`downloads` answer it with `render`. Each package with pages has its own `urls`, `views` and `api`.
"""
