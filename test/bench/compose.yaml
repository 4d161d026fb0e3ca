# A server whose address counts as public, on a network that leads nowhere else. It answers with 200 MB.

services:
  web:
    image: berth-services
    pull_policy: never
    stop_signal: SIGKILL
    command:
      [node, -e, "const body = Buffer.alloc(200 << 20); http.createServer((_, reply) => reply.end(body)).listen(8000)"]
    networks:
      world: { ipv4_address: 11.79.0.10 }

  gateway:
    networks: [default, world]

networks:
  world:
    internal: true
    driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" }
    ipam: { config: [{ subnet: 11.79.0.0/24 }] }
