"""Parsing a report's text.

`document` splits the Markdown (`markup`) into front matter and blocks. It reads each one's YAML
(`yaml_text`), fills in `params` and what it inherits (`inheriting`), and checks it against the models in
`spec`, where a new key is declared.
"""
