import { GenericContainer, Wait } from "testcontainers";

/** A real, empty Redis with no password, from the image that the stack uses. */
export async function startRedis() {
  const container = await new GenericContainer("berth-services")
    .withCommand(["redis-server", "--protected-mode", "no", "--save", "", "--dir", "/tmp"])
    .withExposedPorts(6379)
    .withWaitStrategy(Wait.forLogMessage("Ready to accept connections"))
    .start();
  return {
    host: container.getHost(),
    port: container.getMappedPort(6379),
    stop: () => container.stop(),
  };
}
