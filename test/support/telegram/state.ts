import { Changes } from "../changes.ts";
import type { Account, Chat } from "./chat.ts";
import { Files } from "./files.ts";
import { FloodLimits } from "./flood.ts";
import { Updates } from "./updates.ts";

export type CallbackAnswer = { text?: string; showAlert?: boolean };

/** What Telegram knows. The bot changes it through methods, and users through their clients. */
export class State {
  bot: Account;
  chats = new Map<number, Chat>();
  commands: { command: string; description: string }[] = [];
  taps = new Map<string, { answer?: CallbackAnswer }>();
  /** Topics in private chats, which the bot's owner turns on. */
  hasTopics = false;
  files = new Files();
  flood = new FloodLimits();
  updates = new Updates();
  changes = new Changes();

  constructor(token: string) {
    this.bot = { id: Number.parseInt(token) || 1, is_bot: true, first_name: "Berth", username: "berth_test_bot" };
  }
}
