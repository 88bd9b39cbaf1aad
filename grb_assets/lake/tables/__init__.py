"""Every table of the lake. `log` is base 10, and errors are 1 sigma."""

from grb_assets.lake.tables import bursts, calibration, plateaus, records

TABLES = {table.name: table for module in (bursts, plateaus, calibration, records) for table in module.TABLES}
