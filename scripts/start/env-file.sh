# Reads and writes .env by Compose's rules, at a time when Compose may not be installed yet.

byte_order_mark=$'\xef\xbb\xbf'

# What comes before the value on a line that sets $1.
assignment() { printf '^(%s)?[[:space:]]*(export[[:space:]]+)?%s[[:space:]]*[=:]' "$byte_order_mark" "$1"; }

# The last line wins. A value is quoted, or runs to a comment or the line's end.
env_file_value() {
  [ -f .env ] || return 0
  LC_ALL=C sed -nE "s/$(assignment "$1")[[:space:]]*//p" .env | tail -n 1 |
    LC_ALL=C sed -E -e 's/^"([^"]*)".*/\1/' -e "s/^'([^']*)'.*/\1/" -e 's/ #.*//' -e 's/[[:space:]]*$//'
}

# env_file_save NAME VALUE: every other line is kept, and the file is never half written.
env_file_save() (
  umask 077
  draft=$(mktemp .env.XXXXXX)
  trap 'rm -f "$draft"' EXIT
  if [ -f .env ]; then LC_ALL=C grep -avE "$(assignment "$1")" .env >"$draft" || [ $? = 1 ]; fi
  printf "%s='%s'\n" "$1" "$2" >>"$draft"
  mv "$draft" .env
)
