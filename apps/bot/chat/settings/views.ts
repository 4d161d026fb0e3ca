import type { View } from "../../outbox/letter.ts";
import { join, styled } from "../../text/rich.ts";
import { tapData } from "../commands/command.ts";
import { factsOf } from "../footer.ts";
import { Fact } from "../preferences.ts";
import type { Setting } from "./settings.ts";

const BACK = { label: "‹ All settings", data: "config" };

export function menuView(settings: Record<string, Setting>): View {
  const buttons = Object.entries(settings).map(([name, { label, value }]) => ({
    label: `${label}: ${value}`,
    data: `config:${name}`,
  }));
  return {
    text: "This chat's settings. Tap one to change it.",
    buttons: [...buttons, { label: "Footer…", data: "config:footer" }],
  };
}

export function settingView(name: string, { label, choices, value }: Setting): View {
  const meanings = Object.entries(choices).map(([choice, meaning]) => meaning && `${choice} – ${meaning}`);
  const buttons = Object.keys(choices).map((choice, at) => ({
    label: choice === value ? `● ${choice}` : choice,
    data: tapData("set", name, choice),
    beside: at % 3 > 0,
  }));
  return { ...join([styled("bold", `${label}: ${value}`), ...meanings], "\n\n"), buttons: [...buttons, BACK] };
}

export function footerView(shown: Fact[]): View {
  const sample = factsOf(
    { model: "a-model", mode: "auto", costUsd: 0.12, durationMs: 65_000, contextPercent: 8 },
    shown,
  );
  const buttons = Fact.options.map((fact, at) => ({
    label: `${shown.includes(fact) ? "☑" : "☐"} ${fact}`,
    data: `footer:${fact}`,
    beside: at % 3 > 0,
  }));
  return {
    ...join(
      ["An answer ends like this:", styled("italic", `Done [id]. ${sample}`.trim()), "Tap what to show."],
      "\n\n",
    ),
    buttons: [...buttons, BACK],
  };
}
