# npm run picture: draws docs/chat.png from a run of the real stack.
source "$(dirname "$0")/setup.sh"

set_up
exec node test/picture/main.ts
