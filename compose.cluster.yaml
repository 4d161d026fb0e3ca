# Laid over compose.yaml on the first host, so that others can join it. See docs/operations.md.

services:
  redis:
    ports:
      ["${CLUSTER_ADDRESS:?set it to this machine's address on your private network}:${CLUSTER_REDIS_PORT:-7379}:6379"]

  bot:
    ports: ["${CLUSTER_ADDRESS}:${CLUSTER_BOT_PORT:-7380}:8080"]
    environment:
      CLUSTER_ADDRESS: ${CLUSTER_ADDRESS}
      CLUSTER_REDIS_PORT: ${CLUSTER_REDIS_PORT:-7379}
      CLUSTER_BOT_PORT: ${CLUSTER_BOT_PORT:-7380}
