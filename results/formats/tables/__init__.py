"""Hand-made and exported tables: any dialect or layout, to rows."""
