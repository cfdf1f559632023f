"""The read options by name. The client ships this file too, so it imports nothing."""

HELP = {
    "from": "The format, where detection is not wanted",
    "dims": "Columns that are dimensions, comma-separated",
    "metrics": "Columns that are metrics, comma-separated",
    "notes": "Columns that travel with a row and never split it, comma-separated",
    "ignore": "Columns to leave out, comma-separated",
    "repeat": "The column that numbers repeats, or `none`",
    "label": "`kernel=4.13`: a dimension for every row of the file. Repeatable",
    "fact": "`governor=performance`: how the results were made; it never splits rows. Repeatable",
    "across": "The dimension whose values are the numeric columns' headers",
    "value": "The metric in the cells of those columns",
    "columns": "Names for a file with no header, comma-separated",
    "title": "The dimension that block titles go into",
    "paths": "`{server}/t{threads}.*`: a pattern whose names take dimensions from paths. Repeatable",
    "include": "A glob: only these files of a folder or archive are read. Repeatable",
    "exclude": "A glob: these files of a folder or archive are not read. Repeatable",
    "extract": "`path=REGEX` or `DIM=REGEX`: named groups become dimensions. Repeatable",
    "interval": "Seconds per sample, where the file has no times",
    "line": "A regular expression whose named groups are the columns, for any other log",
    "better": "`p99=lower`: a metric's direction (higher, lower or none). Repeatable",
    "unit": "`p99=ms`: a metric's unit. Repeatable",
    "separator": "The character between fields, or `tab` or `space`",
    "decimal": "The decimal mark: `.` or `,`",
    "encoding": "The text encoding, such as `cp1252`",
    "missing": "More spellings of a missing value, comma-separated",
    "skip": "How many lines to pass over at the top",
}
ASSIGNMENTS = ("label", "fact", "better", "unit", "extract")
PATTERNS = ("paths", "include", "exclude")  # repeatable too
