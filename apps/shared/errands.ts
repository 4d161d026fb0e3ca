// An errand is something that the runner does for the user by itself, with no model call.
import * as z from "zod";
import { AgentCommands } from "./catalog.ts";
import { Count, Name, ShortText } from "./fields.ts";

export const ENTRIES_PER_PAGE = 10;

export const Job = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("browse"), path: z.string(), page: Count }),
  z.object({ kind: z.literal("get"), path: z.string() }),
  z.object({ kind: z.literal("export"), format: z.enum(["md", "json"]) }),
  z.object({ kind: z.literal("skills") }),
]);
export type Job = z.infer<typeof Job>;

export const Errand = z.object({ type: z.literal("errand"), id: z.uuid(), job: Job });
export type Errand = z.infer<typeof Errand>;

const Listing = z.object({
  kind: z.literal("listing"),
  /** From the workspace, which is the empty path. */
  path: ShortText,
  page: Count,
  total: Count,
  /** A folder has no size. */
  entries: z.array(z.object({ name: z.string().max(255), bytes: Count.nullable() })).max(ENTRIES_PER_PAGE),
});
export type Listing = z.infer<typeof Listing>;

export const ErrandResult = z.discriminatedUnion("kind", [
  Listing,
  z.object({ kind: z.literal("file"), upload: z.uuid(), name: Name, caption: Name }),
  z.object({ kind: z.literal("skills"), commands: AgentCommands }),
  z.object({ kind: z.literal("failed"), reason: ShortText }),
]);
export type ErrandResult = z.infer<typeof ErrandResult>;
