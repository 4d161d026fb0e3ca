# npm run chaos: tasks on the real stack while its services are killed at random.
source "$(dirname "$0")/setup.sh"

set_up
exec node test/chaos/main.ts "$@"
