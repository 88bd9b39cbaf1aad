# The Dagster instance of a cluster, used in place of dagster.yaml when GRB_POSTGRES_URL is set.
telemetry:
  enabled: false

nux:
  enabled: false

storage:
  postgres:
    postgres_url:
      env: GRB_POSTGRES_URL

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

run_launcher:
  module: grb_assets.defs.cluster
  class: Launcher
  config:
    broker:
      env: GRB_REDIS_URL
    backend:
      env: GRB_REDIS_URL

# Redis queues the runs, and each worker takes one at a time.
concurrency:
  runs:
    max_concurrent_runs: -1

# The lake_changes sensor fails the run of a worker that has died, and this launches it again.
# A bad burst would only fail again, so it is not retried.
run_retries:
  enabled: true
  max_retries: 2
  retry_on_asset_or_op_failure: false
