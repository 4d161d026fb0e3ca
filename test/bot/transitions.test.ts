import { expect, test } from "vitest";
import { route } from "../../apps/bot/chat/route.ts";
import { Session, stateOf } from "../../apps/bot/sessions/session.ts";
import { planUpkeep } from "../../apps/bot/sessions/upkeep.ts";
import { HOUR_MS, LIMITS } from "../../apps/shared/limits.ts";
import { check, fc } from "../support/properties.ts";
import { DONE, Life, QUESTION } from "./records.ts";

const EXIT = { cause: "exit", code: 1, lastWords: "" } as const;

test("an event that is replayed, or numbered for a run to come, does nothing", () => {
  const life = new Life().working();
  const at = { run: 1, seq: 50 };
  expect(life.do({ type: "event", at, event: DONE })).toEqual(["turn-ended"]);
  expect(life.do({ type: "event", at, event: DONE })).toEqual([]);
  expect(life.hear(DONE, 2)).toEqual([]);
  expect(life.session.costUsd).toBe(1);
});

test("Killed is said once, when the container is gone, and the killed run is never heard again", () => {
  const life = new Life().working();
  expect(life.do({ type: "kill" })).toEqual([]);
  life.say("again");
  expect(life.do({ type: "removed", run: 1 })).toEqual(["killed"]);
  expect(life.do({ type: "removed", run: 1 })).toEqual([]);
  expect(life.do({ type: "ended", run: 1, ending: EXIT })).toEqual([]);
  expect(life.hear(QUESTION, 1)).toEqual([]);
  expect(stateOf(life.session)).toBe("queued");
});

test("a decision to sleep is dropped if the user wrote in the meantime", () => {
  const life = new Life().idle();
  const { activeAt } = life.session;
  life.say();
  life.do({ type: "sleep", ifActiveAt: activeAt });
  expect(stateOf(life.session)).toBe("working");
});

test("a full inbox refuses the next message and keeps the others", () => {
  const life = new Life().working();
  for (let sent = 0; sent < LIMITS.waitingMessages; sent++) life.say();
  expect(life.say()).toEqual(["inbox-full"]);
  expect(life.session.inbox).toHaveLength(LIMITS.waitingMessages);
});

test("whatever happens, the record stays valid, and a message is never left in a sleeping session unannounced", async () => {
  const moves: ((life: Life) => string[])[] = [
    (life) => life.say(),
    (life) => life.say("answer", QUESTION.id),
    (life) => life.do({ type: "stop" }),
    (life) => life.do({ type: "kill" }),
    (life) => life.do({ type: "stop-overdue" }),
    (life) => life.do({ type: "linked", run: life.session.run }),
    (life) => life.do({ type: "removed", run: life.session.run }),
    (life) => life.do({ type: "ended", run: life.session.run, ending: EXIT }),
    (life) => life.do({ type: "sleep", ifActiveAt: life.session.activeAt }),
    (life) => life.hear({ type: "turn-started" }),
    (life) => life.hear({ type: "taken", commands: life.session.inbox.map(({ id }) => id) }),
    (life) => life.hear(QUESTION),
    (life) => life.hear(DONE),
  ];
  await check(
    fc.property(fc.array(fc.constantFrom(...moves), { maxLength: 40, size: "max" }), (story) => {
      const life = new Life().queued();
      for (const move of story) {
        const wasAwake = life.session.sandbox !== null;
        const notices = move(life);
        const { sandbox, inbox, questions } = Session.parse(life.session);
        const isStranded = wasAwake && !sandbox && inbox.length > 0 && questions.length === 0;
        expect(isStranded && !notices.includes("sandbox-lost")).toBe(false);
      }
    }),
  );
});

test("a task takes its slot from the longest idle session, then from a waiting one, never from one at work", () => {
  const busy = new Life("background", 1).idle();
  busy.hear({ type: "background", tasks: 1 });
  const lives = [busy, new Life("working", 1).working(), new Life("waiting", 2).waiting()];
  lives.push(new Life("recent", 4).idle(), new Life("old", 3).idle());
  const plan = (tasks: number, now = 10) => {
    const queued = Array.from({ length: tasks }, (_, index) => new Life(`task${index}`, now - 5 + index).queued());
    const awake = [...lives, ...queued].map((life) => life.session);
    return planUpkeep(awake, { now, slots: 5, sleepAfterMs: 24 * HOUR_MS }).map(([id, { type }]) => `${id} ${type}`);
  };
  expect(plan(0)).toEqual([]);
  expect(plan(1)).toEqual(["old sleep"]);
  expect(plan(4)).toEqual(["old sleep", "recent sleep", "waiting sleep", "task3 held-up"]);
  expect(plan(1, 2 * HOUR_MS)).toEqual(["background sleep"]);
});

test("a question asked ten hours ago still takes the next message; an idle hour starts a new session", () => {
  const later = { replied: null, wantsNew: false, now: 10 * HOUR_MS, quietAfterMs: HOUR_MS };
  const plain = ({ session }: Life) => route({ ...later, current: session, live: [session] });
  const asker = new Life().waiting();
  asker.do({ type: "sleep", ifActiveAt: 1 });

  expect(plain(asker)).toEqual({ to: "session", subject: { session: "a", question: QUESTION.id } });
  expect(plain(new Life().working())).toEqual({ to: "session", subject: { session: "a" } });
  expect(plain(new Life().idle())).toEqual({ to: "new" });
});
