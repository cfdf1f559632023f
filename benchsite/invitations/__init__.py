"""Invitations to the site, to a project, or to one report."""
