"""Datasets and their uploads.

`api` and `upload_form` take files, wait their turn in `admission`, and read them with `formats`. `uploads`
stores each as its bytes and its rows (`storage`), in place of what it corrects (`replacing`), and tells the
reports by a signal. `batches` holds files back until a report's save commits them. `corrections` changes what
is stored, by `rereading` it.
"""
