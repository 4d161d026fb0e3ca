# The image that both of Berth's images start from: the official one, or a local likeness where no registry answers.

official_base=node:24-bookworm-slim

has_image() { docker image inspect "$1" >/dev/null 2>&1; }

need_base_image() {
  if [ -z "${BERTH_BUILD_NETWORK:-}" ] && ! containers_have_a_route; then export BERTH_BUILD_NETWORK=host; fi
  [ -z "${BERTH_BASE_IMAGE:-}" ] || return 0
  grep -qsE '^BERTH_BASE_IMAGE=[^[:space:]]' .env && return
  has_image "$official_base" && return

  local refusal
  refusal=$(docker pull --quiet "$official_base" 2>&1) && say "Pulled $official_base." && return
  if ! has_image berth-base; then
    have apt-get && have micromamba || die "Could not pull $official_base: $refusal"
    say "Could not pull $official_base, so making berth-base from Debian's and conda-forge's packages."
    make_base_image
  fi
  export BERTH_BASE_IMAGE=berth-base
}

containers_have_a_route() {
  ! grep -qsa -e --ip-masq=false "/proc/$(cat /var/run/docker.pid 2>/dev/null)/cmdline"
}

make_base_image() (
  have mmdebstrap || apt_install mmdebstrap
  context=$(mktemp -d)
  trap 'rm -rf "$context"' EXIT

  # With no Debian 12 among the machine's sources, the list is empty and mmdebstrap takes its default.
  sources=()
  while read -r line; do sources+=("$line"); done < <(
    apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | grep ' bookworm' | sort -u
  )
  mmdebstrap --quiet --variant=minbase --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' bookworm "$context/debian.tar" ${sources[@]+"${sources[@]}"} </dev/null

  conda_install "$context/node" --relocate-prefix /opt/node --always-copy nodejs=24 patchelf
  cp "${NODE_EXTRA_CA_CERTS:-${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}}" "$context/ca.crt"
  cp images/base/Dockerfile "$context"
  registry=$(npm config get registry --loglevel=error)
  docker build --quiet --network none --tag berth-base --build-arg "REGISTRY=$registry" "$context" >/dev/null
)
