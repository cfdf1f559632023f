"""Reading a report in the browser.

`views` gets a `ReportAccess` from `reports.routing`, and `choices` reads the address. `page` writes the
revision's article, with a `figure` for each block that `first_screen` lets through; the rest load later. Both
are cached by revision. `waiting` holds a reply while the revision is computed.
"""
