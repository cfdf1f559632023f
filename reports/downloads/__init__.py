"""Downloads of a report, each as its reader may have it, and of a dataset's rows.

`views` and `api` authorise, and `downloads` waits for the revision and says which file is wanted. `sending`
queues a job for it unless it is `kept`, and waits. That job, in `tasks`, has `exported_reports` turn the
revision into plain values, which `reports.render.exports` writes. `source_zip` packs the text and data.
"""
