// /verbose, /footer and /chatmode.
import { Refusal } from "../../../shared/errors.ts";
import type { View } from "../../outbox/letter.ts";
import { join, styled } from "../../text/rich.ts";
import type { Exchange } from "../exchange.ts";
import { factsOf } from "../footer.ts";
import { unquoted } from "../parse.ts";
import { ChatMode, Fact, type Preferences } from "../preferences.ts";
import type { Command } from "./command.ts";

const wordsIn = (text: string) =>
  unquoted(text)
    .toLowerCase()
    .split(/[\s,.]+/)
    .filter(Boolean);

const MODES: Record<ChatMode, string> = {
  assistant: "A message continues the current session.",
  handoff: "Every message is a task of its own. A reply continues one.",
  workspace: "Each session has its own topic. A message outside them starts one.",
};

function modeView(current: ChatMode | null): View {
  const entries = ChatMode.options.map((mode) => join([styled("bold", mode), MODES[mode]], "\n"));
  return {
    ...join(
      [...entries, current ? `This chat is in ${current} mode.` : "Pick one, and Berth listens to you in this group."],
      "\n\n",
    ),
    buttons: ChatMode.options.map((mode, at) => ({
      label: mode === current ? `● ${mode}` : mode,
      data: `chatmode:${mode}`,
      beside: at > 0,
    })),
  };
}

function footerView(shown: Fact[]): View {
  const sample = factsOf(
    { model: "a-model", mode: "auto", costUsd: 0.12, durationMs: 65_000, contextPercent: 8 },
    shown,
  );
  return {
    ...join(
      ["An answer ends like this:", styled("italic", `Done [id]. ${sample}`.trim()), "Tap what to show."],
      "\n\n",
    ),
    buttons: Fact.options.map((fact, at) => ({
      label: `${shown.includes(fact) ? "☑" : "☐"} ${fact}`,
      data: `footer:${fact}`,
      beside: at % 3 > 0,
    })),
  };
}

export function preferenceCommands(preferences: Preferences): Command[] {
  async function setMode(exchange: Exchange, word: string | undefined): Promise<View> {
    const chatMode = ChatMode.safeParse(word).data;
    if (!chatMode) throw new Refusal(`The chat modes are ${ChatMode.options.join(", ")}.`);
    if (chatMode === "workspace" && !(await exchange.hasTopics())) {
      const where = exchange.chat > 0 ? "for the bot in @BotFather" : "in the group's settings";
      throw new Refusal(`Workspace mode needs topics. Turn them on ${where}, then try again.`);
    }
    preferences.set(exchange.batch, exchange.chat, { chatMode });
    return modeView(chatMode);
  }

  function setFooter({ batch, chat }: Exchange, isShown: (fact: Fact) => boolean): View {
    const footer = Fact.options.filter(isShown);
    preferences.set(batch, chat, { footer });
    return footerView(footer);
  }

  return [
    {
      name: "verbose",
      description: "Show commands and paths, or not",
      run({ batch, chat, say }, said) {
        const [word] = wordsIn(said.text);
        if (word && word !== "on" && word !== "off") throw new Refusal("Send /verbose by itself, or with on or off.");
        const isVerbose = word ? word === "on" : !preferences.of(chat).isVerbose;
        preferences.set(batch, chat, { isVerbose });
        say(isVerbose ? "Verbose is on: the status shows commands and paths." : "Verbose is off.");
      },
    },
    {
      name: "footer",
      description: "Choose what ends an answer",
      run(exchange, said) {
        const words = wordsIn(said.text);
        const wrong = words.find((word) => !["all", "none", ...Fact.options].includes(word));
        if (wrong)
          throw new Refusal(`A footer has no “${wrong}”. It can show ${Fact.options.join(", ")}, all or none.`);
        if (words.length === 0) return exchange.say(footerView(preferences.of(exchange.chat).footer));
        exchange.say(setFooter(exchange, (fact) => words.includes(fact) || words.includes("all")));
      },
      taps: {
        async footer(exchange, [tapped]) {
          const { footer } = preferences.of(exchange.chat);
          exchange.redraw(setFooter(exchange, (fact) => footer.includes(fact) !== (fact === tapped)));
          return "";
        },
      },
    },
    {
      name: "chatmode",
      description: "Choose how messages become sessions",
      async run(exchange, said) {
        const { chat } = exchange;
        const [word] = wordsIn(said.text);
        const current = chat > 0 || preferences.has(chat) ? preferences.of(chat).chatMode : null;
        exchange.say(word ? await setMode(exchange, word) : modeView(current));
      },
      taps: {
        async chatmode(exchange, [mode]) {
          exchange.redraw(await setMode(exchange, mode));
          return "Set.";
        },
      },
    },
  ];
}
