"""A block and its dataset to a table. Pure: no Django, no database. `pipeline` lists the stages."""
