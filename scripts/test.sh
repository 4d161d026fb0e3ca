# npm test: does the set-up and runs every check. Arguments go to vitest. The last line counts them all.
source "$(dirname "$0")/setup.sh"

passed=0
failed=0
report=$(mktemp)

finish() {
  [ $? = 0 ] || failed=$((failed + 1))
  rm -f "$report"
  echo "$passed passed, $failed failed"
  exit $((failed > 0))
}
trap finish EXIT
trap 'exit 1' INT TERM

check() {
  say "Checking: $*"
  "$@" || { failed=$((failed + 1)) && say "Failed: $*"; }
}

set_up
need_s3_server
[ "$(id -u)" != 0 ] || have ip || apt_install iproute2
export PATH="$PWD/node_modules/.bin:$PATH"
export TESTCONTAINERS_RYUK_DISABLED=true TESTCONTAINERS_HOST_OVERRIDE=127.0.0.1

check oxfmt --check
check npm run --silent lint
check tsc

status=0
vitest run --reporter=default --reporter=json --outputFile.json="$report" "$@" || status=$?
counts=$(node -p 'const r = JSON.parse(fs.readFileSync(0)); `${r.numPassedTests} ${r.numFailedTests}`' <"$report" 2>/dev/null)
read -r passed failed_tests <<<"$counts"
failed=$((failed + failed_tests))
# vitest can fail with no test failed: a file that does not load, a hook, an unhandled error.
[ "$status" = 0 ] || [ "$failed_tests" != 0 ]
