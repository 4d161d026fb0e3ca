# Node 24 and the project's packages, for what runs outside a container.

is_node_24() { "$1" -e 'process.exit(parseInt(process.versions.node) >= 24 ? 0 : 1)' 2>/dev/null; }

need_node() {
  is_node_24 node && return
  local folder="$berth_cache/node"
  if ! is_node_24 "$folder/bin/node"; then
    have micromamba || die "Install Node.js 24 or later (https://nodejs.org/en/download), then try again."
    say "Installing Node.js 24 from conda-forge into $folder."
    conda_install "$folder" nodejs=24
  fi
  export PATH="$folder/bin:$PATH"
}

# npm writes its hidden lockfile at the end of every install, whoever runs it.
need_node_modules() {
  local installed=node_modules/.package-lock.json
  [ -f "$installed" ] && [ ! package-lock.json -nt "$installed" ] && return
  say "Installing the project's npm packages."
  npm ci --include=dev --ignore-scripts --no-audit --no-fund >&2
}
