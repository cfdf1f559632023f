"""Datasets and their uploads.

`api` and `upload_form` take files, wait their turn in `admission`, and read them with `formats`. `uploads`
stores each as its bytes and its rows (`storage`), in place of what it corrects (`replacing`), and tells the
reports by a signal. `twins` tells a copy from a run with the same bytes. `batches` holds files back, as
`staging` packs them, until a report's save or `folder_uploads` commits them. `corrections` changes what is
stored, by `rereading` it.
"""
