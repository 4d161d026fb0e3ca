# A running Docker engine and the Compose plugin.

engine_answers() { docker version >/dev/null 2>&1; }
has_systemd() { [ -d /run/systemd/system ]; }
has_init_system() { has_systemd || [ -d /run/openrc ] || [ "$(cat /proc/1/comm)" = init ]; }

need_engine() {
  engine_answers && return
  [ "$(uname)" = Linux ] || die "Install or start Docker (https://docs.docker.com/get-docker/), then try again."
  [ -z "${DOCKER_HOST:-}" ] || die "No Docker engine answers at DOCKER_HOST. Start it or unset that, then try again."
  if [ -S /var/run/docker.sock ] && [ ! -w /var/run/docker.sock ]; then
    die "You may not use Docker. Run this, log in again, then try again: sudo usermod -aG docker $(id -un)"
  fi

  PATH="$PATH:/usr/sbin:/sbin"
  have dockerd || apt_install $(engine_packages)
  engine_answers || start_engine
  for _ in $(seq 60); do
    engine_answers && return
    sleep 1
  done
  die "The Docker engine did not start. See 'journalctl -u docker' or /var/log/docker.log."
}

engine_packages() {
  echo docker.io iptables iproute2 ca-certificates
  # Debian 13 packs the client apart. An engine on an AppArmor kernel starts no container without the parser.
  if ! have docker && grep -qs '^VERSION_ID="1[3-9]"' /etc/os-release; then echo docker-cli; fi
  if grep -qs Y /sys/module/apparmor/parameters/enabled; then echo apparmor; fi
}

start_engine() {
  say "Starting the Docker engine."
  if has_systemd; then
    as_root "systemctl start docker"
  elif has_init_system; then
    as_root "service docker start"
  else
    # A machine with no init system is itself a sandbox, whose routing is not ours to change.
    as_root "$(stale_pid_removal)setsid dockerd --ip-forward=false --ip-masq=false --ip 127.0.0.1 >/var/log/docker.log 2>&1 &"
  fi
}

# dockerd trusts a pid file whenever some process, even a zombie, has that number.
stale_pid_removal() {
  local file
  for file in /var/run/docker.pid /var/run/docker/containerd/containerd.pid; do
    [ -f "$file" ] || continue
    grep -qsaE 'dockerd|containerd' "/proc/$(cat "$file" 2>/dev/null)/cmdline" || printf 'rm -f %s; ' "$file"
  done
}

need_compose() {
  docker compose version >/dev/null 2>&1 && return
  if have micromamba; then
    local folder="$berth_cache/compose" plugins="${DOCKER_CONFIG:-$HOME/.docker}/cli-plugins"
    say "Installing Docker Compose from conda-forge into $folder, linked in $plugins."
    conda_install "$folder" docker-compose
    mkdir -p "$plugins"
    ln -sf "$folder/bin/docker-compose" "$plugins/docker-compose"
  else
    local package
    package=$(compose_package)
    [ -z "$package" ] || apt_install "$package"
  fi
  docker compose version >/dev/null 2>&1 ||
    die "Install Docker Compose (https://docs.docker.com/compose/install/), then try again."
}

# The plugin's name in Docker's, Ubuntu's and Debian's archives. Version 1 is another program.
compose_package() {
  local package
  for package in docker-compose-plugin docker-compose-v2 docker-compose; do
    case $(LC_ALL=C apt-cache policy "$package" 2>/dev/null) in
      *"Candidate: "[2-9].*) echo "$package" && return ;;
    esac
  done
}
