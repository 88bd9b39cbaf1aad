# The settings of every lake's Dagster instance. Commands copy this file to LAKE/dagster.
telemetry:
  enabled: false

nux:
  enabled: false

# SQLite, with its connection kept open: a backfill writes thousands of events.
event_log_storage:
  module: grb_assets.defs.event_log
  class: PooledEventLog

run_launcher:
  module: grb_assets.defs.instance
  class: Launcher

compute_logs:
  module: grb_assets.defs.instance
  class: TickLogs

# A slow archive holds up only the tick that asks it.
sensors:
  use_threads: true
  num_workers: 4

schedules:
  use_threads: true
  num_workers: 2

# One run already uses every core. The second slot lets a new burst pass a long backfill.
concurrency:
  runs:
    max_concurrent_runs: 2
