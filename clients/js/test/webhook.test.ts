import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { test } from "node:test";
import { verifyWebhook, WebhookError } from "../src/index.js";

const key = randomBytes(32);
const secret = `whsec_${key.toString("base64")}`;
const body = '{"type": "events", "data": [{"kind": "🎉"}]}';

function headersOf(age = 0, signingKey = key) {
  const timestamp = String(Math.floor(Date.now() / 1000) - age);
  const signature = createHmac("sha256", signingKey).update(`msg_1.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": "msg_1", "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

test("a delivery is verified from text or bytes, among other signatures", async () => {
  const headers = headersOf();
  headers["webhook-signature"] = `v1a,AAAA v1,! v1,AAAA ${headers["webhook-signature"]}`;
  assert.equal((await verifyWebhook({ secret, headers, body })).data[0]?.kind, "🎉");
  const other = { secret: key.toString("base64"), headers: new Headers(headers), body: Buffer.from(body) };
  assert.deepEqual(await verifyWebhook(other), JSON.parse(body));
  assert.deepEqual(await verifyWebhook({ secret, headers: headersOf(400), body, tolerance: 500 }), JSON.parse(body));
});

test("a delivery that is changed, stale or signed with another key is refused", async () => {
  const good = headersOf();
  for (const headers of [
    headersOf(310),
    headersOf(-310),
    headersOf(0, randomBytes(32)),
    { ...good, "webhook-id": "msg_2" },
    { ...good, "webhook-timestamp": headersOf(10)["webhook-timestamp"] },
    { ...good, "webhook-timestamp": "soon" },
    { ...good, "webhook-signature": "v1," },
    { ...good, "webhook-signature": good["webhook-signature"].replace("v1", "v2") },
    { ...good, "webhook-signature": undefined },
  ]) {
    await assert.rejects(verifyWebhook({ secret, headers, body }), WebhookError);
  }
  await assert.rejects(verifyWebhook({ secret, headers: good, body: `${body} ` }), WebhookError);
});

test("an empty secret or a parsed body is the caller's mistake", async () => {
  await assert.rejects(verifyWebhook({ secret: "whsec_", headers: headersOf(), body }), TypeError);
  await assert.rejects(verifyWebhook({ secret, headers: headersOf(), body: JSON.parse(body) }), TypeError);
});
