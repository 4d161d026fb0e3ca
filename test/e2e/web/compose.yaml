# Two networks whose addresses count as public, and that lead nowhere but to this test's own servers.

services:
  web:
    image: berth-test-web
    pull_policy: never
    user: root
    command: [node, /web/serve.mts]
    stop_signal: SIGKILL
    networks:
      world: { ipv4_address: 11.77.0.10, aliases: [www.example.test] }
      default: { aliases: [intranet.example.test] }

  gateway:
    networks: [default, world, edge]

networks:
  world:
    internal: true
    driver_opts: { com.docker.network.bridge.inhibit_ipv4: "true" }
    ipam: { config: [{ subnet: 11.77.0.0/24 }] }
  # Gives the host a public address of its own, 11.78.0.1.
  edge:
    ipam: { config: [{ subnet: 11.78.0.0/24, gateway: 11.78.0.1 }] }
