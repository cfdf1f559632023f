"""Downloads of a report, each as its reader may have it.

`views` and `api` authorise, and `downloads` waits for the revision. `exported_reports` turns that into plain
values, which `reports.render.exports` writes. `source_zip` packs the text and data for members.
"""
