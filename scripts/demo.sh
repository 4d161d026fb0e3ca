# npm run demo: the real stack, with a chat in the terminal and a scripted model. With --live, the real model.
source "$(dirname "$0")/setup.sh"

# Piped input is for the chat, so set-up must not read it.
if [ -t 0 ]; then set_up; else set_up </dev/null; fi
exec node test/demo/main.ts "$@"
