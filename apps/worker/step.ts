import type { Order } from "../shared/store/orders.ts";
import type { Sandbox } from "./sandboxes.ts";

export type Step =
  | { do: "remove" | "watch" | "report-exit"; sandbox: Sandbox }
  | { do: "start"; token: string }
  | { do: "report-vanished" | "finish" };

/** The next step that brings a session's container closer to its order. */
export function nextStep(order: Order, sandbox: Sandbox | null): Step {
  if (sandbox && (order.token === null || sandbox.run !== order.run)) return { do: "remove", sandbox };
  if (order.token === null) return { do: "finish" };
  if (sandbox?.phase === "running") return { do: "watch", sandbox };
  if (sandbox?.phase === "exited") return { do: "report-exit", sandbox };
  return order.linked ? { do: "report-vanished" } : { do: "start", token: order.token };
}
