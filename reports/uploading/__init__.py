"""The pages that show what an overview would make of files: the upload page, and a dataset's paths.

`views` reads the forms of `results.upload_form` and `results.path_forms`, and `first_table` computes the
table that the overview would open with.
"""
