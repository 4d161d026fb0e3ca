# The settings that Berth cannot start without.

model_keys="ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN CLAUDE_CODE_OAUTH_TOKEN"

any_is_set() {
  local name
  for name in "$@"; do
    [ -z "${!name:-}$(env_file_value "$name")" ] || return 0
  done
  return 1
}

need_settings() {
  # Compose would let an empty variable in the shell hide the value in .env.
  local name missing=""
  for name in TG_BOT_TOKEN TG_USER_ID $model_keys; do
    [ -n "${!name:-}" ] || unset "$name"
  done
  if [ -f .env ] && ! LC_ALL=C tr -d '\000' <.env | cmp -s - .env; then die "Save .env as UTF-8, then try again."; fi

  any_is_set TG_BOT_TOKEN || missing+=", TG_BOT_TOKEN"
  any_is_set TG_USER_ID || missing+=", TG_USER_ID"
  any_is_set $model_keys || missing+=", ANTHROPIC_API_KEY (or ANTHROPIC_AUTH_TOKEN or CLAUDE_CODE_OAUTH_TOKEN)"
  [ -n "$missing" ] || return 0
  [ -t 0 ] || die "Set in .env or the shell: ${missing#, }. In a terminal, npm start asks for what is missing."

  any_is_set TG_BOT_TOKEN || ask_for_bot_token
  any_is_set TG_USER_ID || ask_for_user_id
  any_is_set $model_keys || ask_for_model_key
  say "Saved in .env."
}

ask_for_bot_token() {
  say "In Telegram, send /newbot to @BotFather. It answers with your bot's token."
  ask "Bot token (hidden): " '^[0-9]+:[A-Za-z0-9_-]+$' "A bot token is digits, a colon, then letters and digits." -s
  env_file_save TG_BOT_TOKEN "$answer"
}

ask_for_user_id() {
  say "Berth serves only you. Send any message to @userinfobot to see your numeric id."
  ask "Your Telegram id: " '^[1-9][0-9]*$' "An id is a number, not a @username."
  env_file_save TG_USER_ID "$answer"
}

ask_for_model_key() {
  say "Make an API key at https://console.anthropic.com/settings/keys."
  say "To use your Claude subscription instead, give the token that 'claude setup-token' prints."
  ask "API key or token (hidden): " "^[^[:space:]'\"\\\\]+\$" "A key is one word, with no spaces or quotes." -s
  case $answer in
    sk-ant-oat*) env_file_save CLAUDE_CODE_OAUTH_TOKEN "$answer" ;;
    *) env_file_save ANTHROPIC_API_KEY "$answer" ;;
  esac
}

# ask PROMPT PATTERN HINT [-s]: sets $answer.
ask() {
  while true; do
    read -r ${4:-} -p "$1" answer || die $'\nStopped. Run npm start again to go on.'
    [ -z "${4:-}" ] || say ""
    [[ $answer =~ $2 ]] && return
    say "$3"
  done
}
