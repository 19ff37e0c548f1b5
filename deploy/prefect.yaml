# For a Prefect work pool whose workers have edgesieve installed. See docs/deploy.md.
# DESK is the folder, as the workers see it, that holds edgesieve.toml and the data.
name: edgesieve

pull:
  - prefect.deployments.steps.set_working_directory:
      directory: "{{ $DESK }}"

deployments:
  - name: monthly
    entrypoint: edgesieve.flows.pool.pooled_flow
    parameters:
      config: edgesieve.toml
    schedules:
      - cron: 0 7 1 * *
        timezone: UTC
    work_pool:
      name: edgesieve
      job_variables:
        env:
          DO_NOT_TRACK: "1"
          PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: "false"
          PREFECT_TELEMETRY_ENABLE_RESOURCE_METRICS: "false"
