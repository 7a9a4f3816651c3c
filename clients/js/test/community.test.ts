import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";
import { followEvents, newIdempotencyKey } from "../src/index.js";
import { all, failure, idOf, loseAnswer, newStaff, newUser, startProxy } from "./site.js";

test("a comment whose answers are lost is made once, and threads are walked", async (t) => {
  const proxy = await startProxy(t);
  const client = newUser({ url: proxy.url });
  const post = await client.createPost({ title: "Talk" });
  proxy.inject(/^POST/, loseAnswer, loseAnswer);
  const first = await client.createComment(post.id, { content: "First" });
  const reply = await client.createComment(post.id, { content: "Reply", replyTo: first.id });
  const idempotencyKey = newIdempotencyKey();
  const second = await client.createComment(post.id, { content: "Second" }, { idempotencyKey });

  const thread = await all(client.items("knowposts/{id}/comments", { path: { id: post.id }, query: { size: 1 } }));
  assert.deepEqual(
    thread.map(({ id, replies }) => [id, ...replies.map(({ id }) => id)]),
    [[first.id, reply.id], [second.id]],
  );
  const around = { path: { id: post.id }, query: { size: 1, around: reply.id } };
  assert.equal((await all(client.items("knowposts/{id}/comments", around))).length, 2);

  await client.delete("comments/{id}", { path: { id: second.id } });
  const repeat = await failure(client.createComment(post.id, { content: "Second" }, { idempotencyKey }));
  assert.equal(repeat.reason, "no_comment");
});

test("a service acts as any user, with that user's rights alone", async () => {
  const service = newStaff("service");
  const id = `小明 ${randomUUID()}`;
  const user = service.actingAs(id);
  assert.equal((await user.createPost({ title: "Mine" })).authorId, id);
  assert.equal((await failure(user.get("admin/audit"))).reason, "role_required");
  assert.equal((await failure(newUser().actingAs(id).get("auth/me"))).reason, "role_required");
  for (const bad of ["", " ann", undefined]) {
    await assert.rejects(service.actingAs(bad as string).get("auth/me"), TypeError);
  }
});

test("a follower is approved, reads an earlier post, and is removed", async () => {
  const [ann, bob] = [newUser(), newUser()];
  const [toAnn, toBob] = [{ query: { toUserId: await idOf(ann) } }, { query: { toUserId: await idOf(bob) } }];
  await ann.patch("profile", { body: { approveFollows: true } });
  const { id } = await ann.createPost({ title: "For friends", visible: "followers" });
  const read = () => bob.get("knowposts/detail/{id}", { path: { id } });
  await bob.post("relation/follow", toAnn);
  assert.equal((await failure(read())).reason, "no_post");
  assert.equal((await ann.get("relation/requests")).items[0]?.id, toBob.query.toUserId);
  await ann.post("relation/approve", toBob);
  assert.equal((await read()).title, "For friends");
  await ann.post("relation/remove", toBob);
  assert.equal((await failure(read())).reason, "no_post");
});

test("a user downloads their data", async () => {
  const client = newUser();
  await client.createPost({ title: "Secret", visible: "private" });
  const file = await client.get("users/{userId}/export", { path: { userId: await idOf(client) } });
  const lines = (await file.text()).trim().split("\n");
  assert.equal(lines.map((line) => JSON.parse(line)).find(({ type }) => type === "post").title, "Secret");
});

test("a report is judged by its copy, and the author learns why the post was taken down", async () => {
  const [author, moderator] = [newUser(), newStaff("moderator")];
  const path = { id: (await author.createPost({ title: "Buy now" })).id };
  await newUser().post("knowposts/{id}/report", { path, body: { reason: "Spam" } });
  await author.patch("knowposts/{id}", { path, body: { title: "Hello" } });
  const found = (await all(moderator.items("admin/cases"))).find(({ postId }) => postId === path.id);
  assert.deepEqual([found?.reports[0]?.copy.title, found?.current?.title], ["Buy now", "Hello"]);
  await moderator.post("admin/posts/{id}/takedown", { path, body: { reason: "No adverts" } });
  assert.equal((await author.get("knowposts/detail/{id}", { path })).takedownReason, "No adverts");
});

test("a members' space opens to a member", async () => {
  const [admin, member] = [newStaff("admin"), newUser()];
  const path = { id: `go/${randomUUID()}` };
  await admin.put("spaces/{id}", { path, body: { read: "members" } });
  assert.equal((await failure(member.get("spaces/{id}", { path }))).reason, "no_space");
  await admin.put("spaces/{id}/members/{userId}", { path: { ...path, userId: await idOf(member) } });
  const post = await member.createPost({ title: "Inside", space: path.id });
  assert.equal((await member.get("knowposts/feed", { query: { space: path.id } })).items[0]?.id, post.id);
});

test("a comment is a notification until it is read", async () => {
  const client = newUser();
  await newUser().createComment((await client.createPost({ title: "Ask" })).id, { content: "Answer" });
  const { items, headCursor } = await client.get("notifications");
  assert.deepEqual([items[0]?.kind, items[0]?.excerpt, items[0]?.unread], ["comment", "Answer", true]);
  await client.post("notifications/read", { body: { upTo: headCursor } });
  assert.equal((await client.get("notifications/unread")).count, 0);
});

test("events are followed as they happen", async () => {
  const client = newUser();
  const { id } = await client.createPost({ title: "Brief" });
  const types: string[] = [];
  for await (const { items } of followEvents(newStaff("service"), { size: 1000 })) {
    types.push(...items.filter(({ postId }) => postId === id).map(({ type }) => type));
    if (types.includes("post.deleted")) break;
    if (types.length > 0) await client.delete("knowposts/{id}", { path: { id } });
  }
  assert.deepEqual(types, ["post.published", "post.deleted"]);
});
