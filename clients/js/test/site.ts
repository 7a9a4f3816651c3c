// The site that test/clienttest starts for these tests, and a proxy in front of it.
import assert from "node:assert/strict";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { TestContext } from "node:test";
import { ApiError, Client, type ClientOptions, type Role } from "../src/index.js";

const secret = process.env.TEST_SECRET ?? assert.fail('run these tests with "go test ./test/clienttest"');
export const [firstNode = "", secondNode = ""] = process.env.TEST_NODES?.split(" ") ?? [];

/** One transparent pixel. */
export const gif = new Blob([Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64")]);

export function tokenOf(sub: string, seconds = 3600, role?: Role): string {
  const claims = { iss: "tierfeed", sub, tierfeed_role: role, exp: Math.floor(Date.now() / 1000) + seconds };
  const text = [{ alg: "HS256" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${text}.${createHmac("sha256", secret).update(text).digest("base64url")}`;
}

/** A client of a new user. */
export function newUser(options: Partial<ClientOptions> = {}): Client {
  const token = tokenOf(randomUUID());
  return new Client({ url: firstNode, token: () => token, timeout: 60_000, ...options });
}

/** A client of a new user who has this role. */
export function newStaff(role: Role): Client {
  const token = tokenOf(randomUUID(), 3600, role);
  return newUser({ token: () => token });
}

export async function idOf(client: Client): Promise<string> {
  return (await client.get("auth/me")).id;
}

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

export async function failure(call: Promise<unknown>): Promise<ApiError> {
  const error = await call.then(
    () => assert.fail("the call succeeded"),
    (error) => error,
  );
  assert.ok(error instanceof ApiError, error);
  return error;
}

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  body: Buffer | string;
}

/** Decides what becomes of a request. `forward` has the site act on it. With no answer, the connection is closed. */
export type Fault = (forward: () => Promise<Answer>, response: ServerResponse) => Promise<Answer | undefined>;

export const loseAnswer: Fault = (forward) => forward().then(() => undefined);
export const hang: Fault = () => new Promise(() => {});

export function answerWith(status: number, body: string, headers: IncomingHttpHeaders = {}): Fault {
  return async () => ({ status, headers, body });
}

/** Has the site act, and holds its answer until `release`. */
export function holdAnswer(): { fault: Fault; held: Promise<unknown>; release: () => void } {
  const events = new EventTarget();
  const [held, released] = [once(events, "held"), once(events, "released")];
  const fault: Fault = async (forward) => {
    const answer = await forward();
    events.dispatchEvent(new Event("held"));
    await released;
    return answer;
  };
  return { fault, held, release: () => events.dispatchEvent(new Event("released")) };
}

export interface Proxy {
  url: string;
  seen: { line: string; headers: IncomingHttpHeaders }[];
  /** Spoils the next requests whose "METHOD /path" matches, one for each fault. */
  inject: (pattern: RegExp, ...faults: Fault[]) => void;
}

/** Serves the site under /feed/, from the given nodes in turn. */
export async function startProxy(t: TestContext, nodes = [firstNode]): Promise<Proxy> {
  const seen: Proxy["seen"] = [];
  const waiting: { pattern: RegExp; fault: Fault }[] = [];
  const server = createServer(async (incoming, response) => {
    const { method, headers, url = "" } = incoming;
    const line = `${method} ${url}`;
    const target =
      nodes[seen.push({ line, headers }) % nodes.length] +
      url.replace(/^\/feed\/|^\//, (start) => (start === "/" ? "/outside/" : "/"));
    const forward = async (): Promise<Answer> => {
      const [answer] = await once(incoming.pipe(request(target, { method, headers })), "response");
      return { status: answer.statusCode, headers: answer.headers, body: await buffer(answer) };
    };
    const place = waiting.findIndex(({ pattern }) => pattern.test(line));
    const fault = place < 0 ? undefined : waiting.splice(place, 1)[0]?.fault;
    const answer = await (fault ? fault(forward, response) : forward());
    if (answer) response.writeHead(answer.status, answer.headers).end(answer.body);
    else response.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/feed/`,
    seen,
    inject: (pattern, ...faults) => waiting.push(...faults.map((fault) => ({ pattern, fault }))),
  };
}
