import type { Schemas } from "./types.js";

export interface WebhookRequest {
  /** The server's --webhook-secret: base64, with or without its whsec_. */
  secret: string;
  /** A fetch request's headers, or Node's. */
  headers: Headers | Record<string, string | string[] | undefined>;
  /** Exactly as it arrived, not parsed and written again. */
  body: string | Uint8Array | ArrayBuffer;
  /** The seconds by which the delivery's time may differ from this machine's, either way. 300 by default. */
  tolerance?: number;
}

/** The request is not a fresh delivery signed with the secret. */
export class WebhookError extends Error {
  override readonly name = "WebhookError";
}

/** Checks a delivery as standardwebhooks.com specifies, and gives its body. A malformed secret is a TypeError. */
export async function verifyWebhook(request: WebhookRequest): Promise<Schemas["WebhookDelivery"]> {
  const { secret, headers, body, tolerance = 300 } = request;
  const keyBytes = fromBase64(secret.replace(/^whsec_/, ""));
  if (!keyBytes?.length) throw new TypeError("the secret must be base64, with or without whsec_ before it");
  if (typeof body !== "string" && body.byteLength === undefined) {
    throw new TypeError("the body must be the request's own bytes or text, not parsed JSON");
  }

  const id = header(headers, "webhook-id");
  const timestamp = header(headers, "webhook-timestamp");
  const signatures = header(headers, "webhook-signature").split(" ");
  const fresh = /^\d+$/.test(timestamp) && Math.abs(Date.now() / 1000 - Number(timestamp)) <= tolerance;
  if (!fresh) throw new WebhookError(`webhook-timestamp is not within ${tolerance} s of now`);

  const content = new Blob([body as BlobPart]);
  const signed = await new Blob([`${id}.${timestamp}.`, content]).arrayBuffer();
  const key = await crypto.subtle.importKey("raw", keyBytes, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  // Computed once, so that a header of many signatures doesn't cost a pass over the body for each.
  const expected = new Uint8Array(await crypto.subtle.sign("HMAC", key, signed));
  const matches = (entry: string): boolean => entry.startsWith("v1,") && equal(expected, fromBase64(entry.slice(3)));
  if (!signatures.some(matches)) throw new WebhookError("no signature matches the secret and the body");
  return JSON.parse(await content.text());
}

function header(headers: WebhookRequest["headers"], name: string): string {
  // Not instanceof: a framework may bring its own Headers.
  const value =
    typeof headers.get === "function"
      ? headers.get(name)
      : Object.entries(headers).find(([key]) => key.toLowerCase() === name)?.[1];
  if (!value) throw new WebhookError(`the header ${name} is missing`);
  return [value].flat().join(" ");
}

/** Takes the same time wherever the two differ. */
function equal(expected: Uint8Array, given: Uint8Array | null): boolean {
  if (given?.length !== expected.length) return false;
  return given.reduce((difference, byte, i) => difference | (byte ^ (expected[i] ?? 0)), 0) === 0;
}

function fromBase64(text: string): Uint8Array<ArrayBuffer> | null {
  try {
    return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  } catch {
    return null;
  }
}
