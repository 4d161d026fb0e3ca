# Laid over the repository's compose.yaml by main.ts.

services:
  chat:
    image: berth-services
    pull_policy: never
    profiles: [chat] # started with `run`, which gives it the terminal
    user: root # the one user who can use both folders under any engine's id mapping
    command: [node, test/demo/chat.ts]
    init: true
    environment:
      - TG_BOT_TOKEN
      - TG_USER_ID
      - SCRIPTED_MODEL_KEY
      - DEMO_FILES_DIR
    volumes:
      - ./test:/opt/berth/test:ro
      - { type: bind, source: "${DEMO_FILES_DIR}", target: /files }
    networks:
      default:
        aliases: [telegram, model]
