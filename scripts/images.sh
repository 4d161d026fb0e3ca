# npm run images: builds berth-services and berth-sandbox.
source "$(dirname "$0")/setup.sh"

set_up
say "Built berth-services and berth-sandbox."
