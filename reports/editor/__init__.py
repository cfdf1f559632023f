"""The editor in the browser.

`views` serves its page, and saves through `reports.publishing`. `tool_views` serves its fragments: the
`preview` of an unsaved text, and the attached files.
"""
