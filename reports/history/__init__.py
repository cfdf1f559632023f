"""Runs, their verdicts, findings and the dashboard. All of it is for members.

New data queues the job in `tasks`. `indexing` turns the changed uploads into runs, `verdicts` judges those
that need it, and `findings` keeps the lasting changes, which people then `triage`. Only findings, their
comments, notes and the settings are users' own: the rest can be computed again from the uploads.
"""
