"""What people read: the DuckDB file, the status, figures and the report."""
