"""Tables that people type or export: any dialect or layout, to rows."""
