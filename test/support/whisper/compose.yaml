# Laid over the repository's compose.yaml by whisper.test.ts.

services:
  models:
    image: berth-whisper
    pull_policy: never
    user: root # to read the fakes whatever the umask
    command: [node, /fakes/models.mts]
    stop_signal: SIGKILL
    volumes:
      - ${FAKES_DIR}:/fakes:ro
