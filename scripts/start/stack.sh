# Starts the stack, or says why it did not start.

start_stack() {
  say "Starting Berth."
  local output service failed
  output=$(docker compose up --detach --no-build --wait --wait-timeout 120 2>&1) && return

  failed=$(failed_services)
  [ -n "$failed" ] || die "$(tail -n 1 <<<"$output")"
  # A service's last line names the setting that stopped it.
  for service in $failed; do
    say "$service did not start: $(docker compose logs --no-log-prefix --no-color --tail 1 "$service" 2>&1 | tail -n 1)"
  done
  docker compose stop $failed >/dev/null 2>&1
  exit 1
}

# A service in a restart loop is seen running now and then, so its restarts count too.
failed_services() {
  local container
  for container in $(docker compose ps --all --quiet); do
    docker inspect "$container" --format \
      '{{index .Config.Labels "com.docker.compose.service"}} {{.State.Status}} {{with .State.Health}}{{.Status}}{{end}} {{.RestartCount}}'
  done | awk '$2 != "created" && $3 != "healthy" && ($2 != "running" || $3 == "unhealthy" || $4 > 0) { print $1 }' | sort -u
}
