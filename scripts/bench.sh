# npm run bench: Berth against a bare CLI, as a table.
source "$(dirname "$0")/setup.sh"

set_up
exec node test/bench/main.ts "$@"
