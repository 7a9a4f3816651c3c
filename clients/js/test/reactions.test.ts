import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { Reactions } from "../src/index.js";
import { failure, hang, holdAnswer, loseAnswer, newUser, startProxy } from "./site.js";

async function setUp(t: TestContext) {
  const proxy = await startProxy(t);
  const client = newUser({ url: proxy.url, retries: 0 });
  const post = await client.createPost({ title: "Hello" });
  const read = (id = post.id) => client.get("knowposts/detail/{id}", { path: { id } });
  return { proxy, client, post, read, reactions: new Reactions(client) };
}

test("a like shows at once, and in every copy of the post", async (t) => {
  const { post, read, reactions } = await setUp(t);
  const other = await read();
  const told: string[] = [];
  const stop = reactions.subscribe((id) => told.push(id));
  const saved = reactions.toggle(post, "like");
  assert.deepEqual(reactions.get(other, "like"), { on: true, count: 1, saving: true });
  assert.deepEqual(reactions.unsaved(), [{ postId: post.id, kind: "like", on: true }]);
  await saved;
  assert.deepEqual(reactions.get(other, "like"), { on: true, count: 1, saving: false });
  assert.deepEqual(reactions.get(await read(), "like"), { on: true, count: 1, saving: false });
  stop();
  await reactions.toggle(post, "like");
  assert.deepEqual(told, [post.id, post.id]);
});

test("clicks during a request go as one more request, and the last wins", async (t) => {
  const { proxy, post, read, reactions } = await setUp(t);
  const { fault, held, release } = holdAnswer();
  proxy.inject(/action/, fault);
  const clicks = Array.from({ length: 6 }, () => reactions.toggle(post, "like"));
  await held;
  assert.deepEqual(reactions.get(await read(), "like"), { on: false, count: 0, saving: true });
  release();
  await Promise.all(clicks);
  assert.equal((await read()).liked, false);
  assert.equal(proxy.seen.filter(({ line }) => line.includes("action")).length, 2);
});

test("a like that hangs holds up neither the post's fav nor another post's like", async (t) => {
  const { proxy, client, post, read, reactions } = await setUp(t);
  const second = await client.createPost({ title: "Second" });
  const arrived = new Promise<void>((resolve) =>
    proxy.inject(/like/, (...exchange) => {
      resolve();
      return hang(...exchange);
    }),
  );
  reactions.toggle(post, "like").catch(() => {});
  await arrived;
  await Promise.all([reactions.toggle(post, "fav"), reactions.toggle(second, "like")]);
  assert.deepEqual([(await read()).faved, (await read(second.id)).liked], [true, true]);
  assert.equal(reactions.get(post, "like").saving, true);
});

test("a slow answer from before a click doesn't undo it, and a later one does count", async (t) => {
  const { proxy, client, post, read, reactions } = await setUp(t);
  const { fault, held, release } = holdAnswer();
  proxy.inject(/mine/, fault);
  const slow = client.get("knowposts/mine");
  await held;
  await reactions.toggle(post, "fav");
  release();
  const [item = assert.fail()] = (await slow).items;
  assert.equal(item.faved, false);
  assert.deepEqual(reactions.get(item, "fav"), { on: true, count: 1, saving: false });

  await client.react(post.id, "fav", false);
  reactions.learn(await read());
  assert.deepEqual(reactions.get(item, "fav"), { on: false, count: 0, saving: false });
});

test("a refused like is undone", async (t) => {
  const { client, post, reactions } = await setUp(t);
  await client.delete("knowposts/{id}", { path: { id: post.id } });
  assert.equal((await failure(reactions.toggle(post, "like"))).reason, "no_post");
  assert.deepEqual(reactions.get(post, "like"), { on: false, count: 0, saving: false });
  assert.deepEqual(reactions.unsaved(), []);
});

test("a like whose answer is lost ends as the server has it", async (t) => {
  const { proxy, post, reactions } = await setUp(t);
  proxy.inject(/like/, loseAnswer);
  assert.ok((await failure(reactions.toggle(post, "like"))).maybeApplied);
  await new Promise((resolve) => reactions.subscribe(resolve));
  assert.deepEqual(reactions.get(post, "like"), { on: true, count: 1, saving: false });
});

test("a like that is taken back while its answer is being lost is taken back on the server", async (t) => {
  const { proxy, post, read, reactions } = await setUp(t);
  proxy.inject(/like/, loseAnswer);
  await Promise.all([reactions.toggle(post, "like"), reactions.toggle(post, "like")]);
  assert.equal((await read()).likeCount, 0);
});

test("a comment's like is its own, even in a reply, and is read again after a lost answer", async (t) => {
  const { proxy, client, post, read, reactions } = await setUp(t);
  const { id } = await client.createComment(post.id, { content: "First" });
  const created = await client.createComment(post.id, { content: "Second", replyTo: id });
  await client.react({ commentId: created.id }, "like", true);
  assert.equal(reactions.get(created, "like").on, false);
  const { items } = await client.get("knowposts/{id}/comments", { path: { id: post.id } });
  assert.deepEqual(reactions.get(items[0]?.replies[0] ?? assert.fail(), "like"), { on: true, count: 1, saving: false });
  assert.equal(reactions.get(await read(), "like").on, false);

  proxy.inject(/like/, loseAnswer);
  assert.ok((await failure(reactions.toggle(created, "like"))).maybeApplied);
  assert.deepEqual(await new Promise((resolve) => reactions.subscribe((...ids) => resolve(ids))), [
    post.id,
    created.id,
  ]);
  assert.deepEqual(reactions.get(created, "like"), { on: false, count: 0, saving: false });
});

test("of kinds that exclude one another, the last click wins", async (t) => {
  const { client, post, read, reactions } = await setUp(t);
  reactions.groups = (await client.get("reactions")).groups;
  const counts = () => ["like", "down", "🎉"].map((kind) => reactions.get(post, kind).count);
  const saved = Promise.all(["like", "🎉", "down"].map((kind) => reactions.toggle(post, kind)));
  assert.deepEqual(counts(), [0, 1, 1]);
  await saved;
  await reactions.set(post, "like", false);
  assert.deepEqual(counts(), [0, 1, 1]);
  assert.deepEqual((await read()).reactions, { like: 0, down: 1, "🎉": 1 });
});

test("a kind whose answer is being lost is taken back with the one that replaced it", async (t) => {
  const { proxy, client, post, read, reactions } = await setUp(t);
  reactions.groups = (await client.get("reactions")).groups;
  proxy.inject(/action/, loseAnswer);
  await Promise.all(["down", "like", "like"].map((kind) => reactions.toggle(post, kind)));
  assert.deepEqual((await read()).myReactions, []);
});
