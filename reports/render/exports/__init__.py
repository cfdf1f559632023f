"""A whole report as a file that outlives the site.

The site and `benchsite render` each make an `ExportedReport`. `formats` picks the writer by suffix.
`pictures` draws its charts, and `embedding` puts them and the attachments inside the file.
"""
