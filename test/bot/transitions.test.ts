import { expect, test } from "vitest";
import { route } from "../../apps/bot/chat/route.ts";
import { Session } from "../../apps/bot/sessions/session.ts";
import { isInTurn, stateOf } from "../../apps/bot/sessions/state.ts";
import { HOUR_MS, LIMITS } from "../../apps/shared/limits.ts";
import type { Ending } from "../../apps/shared/store/reports.ts";
import { check, fc } from "../support/properties.ts";
import { DONE, Life, QUESTION } from "./records.ts";

const EXIT = { cause: "exit", lastWords: "" } as const;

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

test("whatever happens, the record stays valid, no status outlives its turn, and a message is never left in a sleeping session unannounced", async () => {
  const moves: ((life: Life) => string[])[] = [
    (life) => life.say(),
    (life) => life.say("answer", QUESTION.id),
    (life) => life.do({ type: "stop" }),
    (life) => life.do({ type: "kill" }),
    (life) => life.do({ type: "stop-overdue" }),
    (life) => life.do({ type: "admit", host: "a", scaffold: "0".repeat(16) }),
    (life) => life.do({ type: "linked", run: life.session.run }),
    (life) => life.do({ type: "removed", run: life.session.run }),
    (life) => life.do({ type: "ended", run: life.session.run, ending: EXIT }),
    (life) => life.do({ type: "sleep", ifActiveAt: life.session.activeAt }),
    (life) => life.hear({ type: "turn-started" }),
    (life) => life.hear({ type: "taken", commands: life.session.inbox.map(({ id }) => id) }),
    (life) => life.hear(QUESTION),
    (life) => life.hear(DONE),
    (life) => life.hear({ ...DONE, outcome: "failed" }),
    (life) => life.do({ type: "message", message: { text: "later", files: [], isForAfterTurn: true } }),
    (life) => life.do({ type: "message", message: { text: "summarise", files: [], isHandoff: true } }),
    (life) => life.do({ type: "errand", job: { kind: "skills" } }),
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
        const [opened, closed] = ["status-opened", "status-closed"].map((type) =>
          life.told.filter((it) => it.type === type),
        );
        expect(opened.length - closed.length).toBe(life.session.status ? 1 : 0);
        expect(life.session.status !== null && !isInTurn(life.session)).toBe(false);
      }
    }),
  );
});

test("a turn is carried on a bounded number of times, and only once after running out of memory", () => {
  const timesAfter = (ending: Ending) => {
    const life = new Life().working();
    for (let times = 0; ; times++) {
      life.do({ type: "ended", run: life.session.run, ending });
      if (stateOf(life.session) === "asleep") return times;
      life.do({ type: "admit", host: "a", scaffold: "0".repeat(16) });
      life.do({ type: "linked", run: life.session.run });
    }
  };
  expect([{ cause: "memory", limitBytes: 1 } as const, EXIT, { cause: "outside" } as const].map(timesAfter)).toEqual([
    1, 1, 3,
  ]);
});

test("pieces of a lost record give the same session in any order, and an old copy never wins", () => {
  const piece = (host: string, placement: number, costUsd: number): Session => ({
    ...new Life().session,
    standing: "recovered",
    host,
    placement,
    costUsd,
  });
  const pieces = [
    { piece: piece("old", 0, 0), from: "volume" },
    { piece: piece("reinstalled", 7, 0), from: "volume" },
    { piece: piece("new", 7, 5), from: "backup" },
  ] as const;
  for (const order of ["012", "021", "102", "120", "201", "210"]) {
    const life = new Life();
    life.session = pieces[Number(order[0])]!.piece;
    for (const index of order) life.do({ type: "recover", ...pieces[Number(index)]! });
    life.say("sent meanwhile");
    life.do({ type: "recover", ...pieces[2] });
    expect([stateOf(life.session), life.session.inbox.length]).toEqual(["queued", 1]);
    expect(life.session, order).toMatchObject({ host: "reinstalled", placement: 7, costUsd: 5 });
  }
});

test("a question asked ten hours ago still takes the next message; an idle hour starts a new session", () => {
  const later = {
    replied: null,
    wantsNew: false,
    isPinned: false,
    chatMode: "assistant" as const,
    now: 10 * HOUR_MS,
    quietAfterMs: HOUR_MS,
  };
  const plain = ({ session }: Life) => route({ ...later, current: session, live: [session] });
  const asker = new Life().waiting();
  asker.do({ type: "sleep", ifActiveAt: 1 });

  expect(plain(asker)).toEqual({ to: "session", subject: { session: "a", question: QUESTION.id } });
  expect(plain(new Life().working())).toEqual({ to: "session", subject: { session: "a" } });
  expect(plain(new Life().idle())).toMatchObject({ to: "new", after: { id: "a" } });
});

test("a message sent after /stop outlives a stop that had to be forced", () => {
  const life = new Life().working();
  life.do({ type: "stop" });
  life.say("do this instead");
  life.do({ type: "stop-overdue" });
  expect([stateOf(life.session), life.session.inbox]).toMatchObject(["queued", [{ text: "do this instead" }]]);
});

test.each([
  ["ended", [DONE], 0],
  ["ended, and another begun", [DONE, { type: "turn-started" } as const], 1],
])("a lost sandbox whose journal shows its turn %s", (_name, events, carryOns) => {
  const life = new Life().working();
  life.do({ type: "ended", run: 1, ending: EXIT });
  life.do({ type: "admit", host: "a", scaffold: "0".repeat(16) });
  for (const event of events) life.hear(event, 1);
  life.do({ type: "linked", run: 2 });
  expect(life.session.inbox).toHaveLength(carryOns);
});

test("the loss of work in the background is told, and a second /kill is answered", () => {
  const life = new Life().idle();
  life.hear({ type: "background", tasks: 1 });
  expect(life.do({ type: "ended", run: 1, ending: EXIT })).toEqual(["background-ended"]);
  life.working().do({ type: "kill" });
  expect(life.do({ type: "kill" })).toEqual(["still-killing"]);
});

test("an errand wakes a session without handing the agent what an earlier run left", () => {
  const life = new Life().admitted();
  life.do({ type: "ended", run: 1, ending: { cause: "not-started", reason: "" } });
  life.do({ type: "errand", job: { kind: "skills" } });
  expect([stateOf(life.session), life.session.inbox]).toEqual(["queued", []]);
  life.say("again");
  expect(life.session.inbox).toMatchObject([{ text: "task" }, { text: "again" }]);
});

test("the queue holds ten, waits after a failure, and is dropped aloud by /stop", () => {
  const life = new Life().working();
  const queue = () => life.do({ type: "message", message: { text: "later", files: [], isForAfterTurn: true } });
  expect(Array.from({ length: 11 }, queue).flat()).toEqual([...Array(10).fill("enqueued"), "queue-full"]);
  expect(life.hear({ ...DONE, outcome: "failed" })).toEqual(["turn-ended", "queue-held"]);
  expect(life.session.inbox).toEqual([]);
  expect(life.do({ type: "stop" }).slice(-2)).toEqual(["queue-dropped", "stopped"]);
});

test("a handoff that fails keeps the conversation", () => {
  const life = new Life().idle();
  life.do({ type: "message", message: { text: "summarise", files: [], isHandoff: true } });
  life.hear({ type: "taken", commands: life.session.inbox.map(({ id }) => id) });
  life.hear({ ...DONE, outcome: "failed" });
  life.say("go on");
  expect(life.session.inbox.map((it) => it.type === "prompt" && [it.text, it.isFresh])).toEqual([["go on", undefined]]);
});

test("a handoff's summary outlives a message that is refused or stopped", () => {
  const life = new Life().idle();
  life.do({ type: "message", message: { text: "summarise", files: [], isHandoff: true } });
  life.hear({ type: "taken", commands: life.session.inbox.map(({ id }) => id) });
  life.hear({ ...DONE, text: "the summary" });
  life.say("refused");
  life.hear({ type: "refused", command: life.session.inbox[0]!.id, reason: "no" });
  life.say("stopped");
  life.do({ type: "stop" });
  life.say("read");
  expect(life.session.inbox.at(-1)).toMatchObject({
    text: "read",
    isFresh: true,
    note: expect.stringContaining("the summary"),
  });
});

test.each([
  ["the next task", (life: Life) => [life.hear(DONE), expect(life.session.plan).toBe("approved"), life.say()]],
  ["/stop", (life: Life) => life.do({ type: "stop" })],
])("an approval ends with %s", (_name, end) => {
  const life = new Life().working();
  life.hear({ ...QUESTION, kind: "plan" });
  life.do({ type: "message", question: QUESTION.id, message: { text: "yes", files: [], decision: "approve" } });
  life.hear({ type: "taken", commands: life.session.inbox.map(({ id }) => id) });
  end(life);
  expect(life.session.plan).toBeNull();
});

test("a paused turn keeps its queue waiting, and its wish to go on through another try", () => {
  const life = new Life().working();
  const bill = { turnUsd: 0, sessionUsd: 0, limit: { name: "5h", resetsAt: 9e9 } };
  function meetLimit() {
    life.hear({ type: "taken", commands: life.session.inbox.map(({ id }) => id) });
    life.hear({ ...DONE, outcome: "failed" }, life.session.run, bill);
  }
  meetLimit();
  life.do({ type: "await-reset", since: life.now });
  life.do({ type: "message", message: { text: "later", files: [], isForAfterTurn: true } });
  expect([life.session.inbox.length, life.session.queue.length]).toEqual([0, 1]);
  life.say("try now");
  meetLimit();
  expect(life.session.pause).toMatchObject({ goesOn: true });
});
