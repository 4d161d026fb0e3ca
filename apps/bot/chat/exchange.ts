import type { Prompt } from "../../shared/protocol.ts";
import type { Batch } from "../batch.ts";
import type { Content, Subject } from "../outbox/letter.ts";

/** One thing that a user did in a chat. Whatever comes of it goes into `batch`, so it happens once. */
export interface Exchange {
  chat: number;
  user: number;
  batch: Batch;
  say: (text: string, extra?: Omit<Extract<Content, { type: "text" }>, "type" | "text">) => void;
  edit: (key: string, change: Omit<Extract<Content, { type: "edit" }>, "type" | "key">) => void;
}

export interface Said {
  id: number;
  text: string;
  files: Prompt["files"];
  repliesTo: Subject | null;
}
