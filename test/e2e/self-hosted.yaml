# The folder in which a self-hosted Bot API server keeps its files.
services:
  bot:
    volumes:
      - ${FAKES_DIR}:/var/lib/telegram-bot-api:ro
