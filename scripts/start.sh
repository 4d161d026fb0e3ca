# npm start: asks for missing settings, does the set-up and starts the stack.
source "$(dirname "$0")/setup.sh"
source scripts/start/env-file.sh
source scripts/start/settings.sh
source scripts/start/stack.sh

need_settings
build_images
start_stack

say "Berth is running. Open your bot in Telegram and send it a task."
say "Logs: docker compose logs -f"
say "Stop: docker compose down (sandboxes then wind down by themselves)"
