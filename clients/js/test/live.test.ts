import assert from "node:assert/strict";
import { EventEmitter, on, once } from "node:events";
import { type TestContext, test } from "node:test";
import { EventStreamParser } from "../src/event-stream.js";
import { type Client, type LiveEvent, type LiveOptions, live } from "../src/index.js";
import { answerWith, type Fault, idOf, newUser, secondNode, startProxy } from "./site.js";

const streamType = { "content-type": "text/event-stream" };

/** A stream that sends this text and ends. */
const sending = (text: string): Fault => answerWith(200, text, streamType);

function open(t: TestContext, client: Client, options: Partial<LiveOptions> = {}) {
  const calls = new EventEmitter();
  const events = on(calls, "event");
  const stream = live(client, {
    watch: ["feed"],
    onEvent: (event) => calls.emit("event", event),
    onOpen: () => calls.emit("open"),
    onError: (...failure) => calls.emit("failure", ...failure),
    ...options,
  });
  t.after(() => stream.close());
  return { stream, calls, next: async (): Promise<LiveEvent> => (await events.next()).value[0] };
}

test("messages are parsed wherever their chunks end", () => {
  const bytes = Buffer.from(": hi\nretry: 5\nid: 1\r\nevent:post\ndata: 你\ndata:  好\n\nid: 2\ndata: cut");
  for (let cut = 0; cut <= bytes.length; cut++) {
    const parser = new EventStreamParser();
    assert.deepEqual(
      [...parser.push(bytes.subarray(0, cut)), ...parser.push(bytes.subarray(cut))],
      [{ retry: 5 }, { id: "1", event: "post", data: "你\n 好" }],
    );
  }
});

test("a stream waits for retry, and resumes after its last whole event", async (t) => {
  const proxy = await startProxy(t);
  const post = (id: number) => `id: ${id}\nevent: post\ndata: {"id": "${id}"}\n`;
  proxy.inject(/live/, sending(`retry: 600\n${post(1)}\n${post(2)}`), sending(`${post(2)}\n`));
  const { next } = open(t, newUser({ url: proxy.url }), { watch: ["feed", "tag:a,b"] });
  assert.deepEqual(await next(), { type: "post", data: { id: "1" }, id: "1" });
  const start = performance.now();
  assert.equal((await next()).id, "2");
  assert.ok(performance.now() - start >= 600);
  const { line, headers } = proxy.seen[1] ?? assert.fail();
  assert.equal(line, "GET /feed/api/v1/live?watch=feed&watch=tag%3Aa%2Cb");
  assert.equal(headers["last-event-id"], "1");
  assert.match(headers.authorization ?? "", /^Bearer /);
});

test("a stream outlasts failures, reports a gap that it can't resume over, and ends at a refusal", async (t) => {
  const proxy = await startProxy(t);
  const refusal = answerWith(404, JSON.stringify({ code: "NOT_FOUND", reason: "no_post", message: "" }));
  proxy.inject(/live/, sending(":\n\n"), answerWith(502, ""), answerWith(200, "Wi-Fi"), sending(":\n\n"), refusal);
  const { calls, next } = open(t, newUser({ url: proxy.url }));
  const failures = [];
  for await (const [error, willRetry] of on(calls, "failure")) {
    failures.push(`${error.status} ${willRetry}`);
    if (!willRetry) break;
  }
  assert.deepEqual(failures, ["502 true", "200 true", "404 false"]);
  assert.equal((await next()).type, "reset");
});

test("closing frees the connection, and nothing more is told", async (t) => {
  const proxy = await startProxy(t);
  const closed = new Promise((resolve) =>
    proxy.inject(/live/, async (_, response) => {
      response.writeHead(200, streamType).write("id: 1\nevent: reset\ndata: {}\n\nid: 2\nevent: reset\ndata: {}\n\n");
      resolve(await once(response, "close"));
      return undefined;
    }),
  );
  const told: unknown[] = [];
  const { stream } = open(t, newUser({ url: proxy.url }), {
    onEvent: ({ id }) => {
      told.push(id);
      stream.close();
    },
    onError: (error) => told.push(error),
  });
  await closed;
  assert.deepEqual([told, stream.lastEventId], [["1"], "1"]);
});

test("a stream from another node misses nothing while it is closed, and reads show its events", async (t) => {
  const author = newUser();
  const watch: LiveOptions["watch"] = [`author:${await idOf(author)}`];
  const reader = newUser({ url: secondNode, position: author.position });
  const first = open(t, reader, { watch });
  await once(first.calls, "open");
  const post = await author.createPost({ title: "One" });
  const event = await first.next();
  assert.deepEqual([event.type, event.data, reader.position], ["post", { id: post.id }, event.id]);
  assert.equal((await reader.get("knowposts/detail/{id}", { path: { id: post.id } })).title, "One");
  first.stream.close();

  const missed = await author.createPost({ title: "Two" });
  const second = open(t, newUser(), { watch, lastEventId: first.stream.lastEventId });
  assert.deepEqual((await second.next()).data, { id: missed.id });
  assert.equal((await open(t, reader, { watch, lastEventId: "unknown" }).next()).type, "reset");
});
