import { ApiError, refusal } from "./error.js";

/** fetch doesn't say how far a request's body has got, so its time is reckoned at this slow rate: 32 kB a second. */
const uploadBytesPerMilli = 32;
const firstBackoffMillis = 250;

/** One request, and how hard to try. */
export interface Exchange {
  url: string;
  init: RequestInit;
  /** Asked anew for each attempt. `refused` is set after a 401. */
  headers: (refused: boolean) => Promise<Headers>;
  timeout: number;
  retries: number;
  signal?: AbortSignal;
  stream?: StreamReader;
}

/** Takes a stream of server-sent events as it comes, in place of a body. */
export interface StreamReader {
  lastEventId?: string;
  /** How much longer than the timeout the stream may be silent. */
  silenceMillis: number;
  opened: () => void;
  received: (chunk: Uint8Array) => void;
}

export interface Received {
  data: unknown;
  headers: Headers;
}

/** A random key. crypto.randomUUID is missing from pages that are served without TLS. */
export function newIdempotencyKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** Sends a request until it is answered or its retries are spent. Every write of the API is safe to repeat. */
export async function send(fetcher: typeof fetch, exchange: Exchange): Promise<Received> {
  let maybeApplied = false;
  let authorization: string | null = null;
  // A 401, from when it comes until the caller has been asked for a better token. That is done once.
  let refused: ApiError | null = null;
  let renewed = false;

  for (let failures = 0; ; ) {
    exchange.signal?.throwIfAborted();
    const deadline = new Deadline(exchange.timeout, exchange.signal);
    let wait: number | null;
    try {
      const headers = await deadline.race(exchange.headers(refused !== null));
      if (refused && headers.get("Authorization") === authorization) throw refused;
      authorization = headers.get("Authorization");
      refused = null;
      return await attempt(fetcher, exchange, headers, deadline);
    } catch (error) {
      if (!(error instanceof ApiError) || exchange.signal?.aborted) throw error;
      maybeApplied ||= exchange.init.method !== "GET" && (error.status < 400 || error.status >= 500);
      error.maybeApplied = maybeApplied;
      if (error.status === 401 && authorization !== null && !renewed) {
        refused = error;
        renewed = true;
        continue;
      }
      wait = failures < exchange.retries ? backoff(error, failures++, exchange.timeout) : null;
      if (wait === null) throw error;
    } finally {
      deadline.clear();
    }
    await sleep(wait, exchange.signal);
  }
}

/** How long to wait before another attempt, or null if there is no point in one. */
function backoff({ status, retryAfter = 0 }: ApiError, failures: number, longest: number): number | null {
  if (![0, 408, 429, 502, 503, 504].includes(status) || retryAfter * 1000 > longest) return null;
  return retryAfter * 1000 + backoffMillis(failures, longest);
}

export function backoffMillis(failures: number, longest: number): number {
  return Math.min(longest, firstBackoffMillis * 2 ** failures) * (0.5 + Math.random() / 2);
}

async function attempt(
  fetcher: typeof fetch,
  { url, init, stream }: Exchange,
  headers: Headers,
  deadline: Deadline,
): Promise<Received> {
  let response: Response;
  let body: Blob;
  try {
    deadline.restart(sizeOf(init.body) / uploadBytesPerMilli);
    response = await fetcher(url, { ...init, headers, signal: deadline.signal });
    if (stream && response.ok && response.headers.get("Content-Type")?.startsWith("text/event-stream")) {
      stream.opened();
      await readChunks(response, deadline, stream.received, stream.silenceMillis);
      return { data: undefined, headers: response.headers };
    }
    const chunks: BlobPart[] = [];
    await readChunks(response, deadline, (chunk) => chunks.push(chunk));
    body = new Blob(chunks, { type: response.headers.get("Content-Type") ?? "" });
  } catch (cause) {
    deadline.signal.throwIfAborted();
    throw new ApiError({ code: "NETWORK", message: "the server can't be reached", cause });
  }
  if (!response.ok) throw refusal(response, await body.text());

  const type = response.headers.get("Content-Type") ?? "";
  let data: unknown;
  try {
    // A captive portal, or a site's fallback page at a wrong address, answers 200 with HTML.
    if (stream || type.startsWith("text/html")) throw new TypeError(`its type is ${type}`);
    if (type.startsWith("application/json")) data = JSON.parse(await body.text());
    else if (type.startsWith("text/plain") && init.method === "GET") data = await textOf(body);
    else if (body.size > 0) data = body;
  } catch (cause) {
    const { status } = response;
    throw new ApiError({ code: "BAD_RESPONSE", message: "the answer is not from tierfeed", status, cause });
  }
  return { data, headers: response.headers };
}

/** Blob.text would drop a byte order mark, which is part of what the author wrote. */
async function textOf(body: Blob): Promise<string> {
  return new TextDecoder("utf-8", { ignoreBOM: true }).decode(await body.arrayBuffer());
}

/** A long answer on a slow link may take any time, as long as it keeps coming. */
async function readChunks(
  response: Response,
  deadline: Deadline,
  take: (chunk: Uint8Array<ArrayBuffer>) => void,
  extraMillis = 0,
): Promise<void> {
  const reader = response.body?.getReader();
  try {
    while (reader) {
      deadline.restart(extraMillis);
      const { done, value } = await reader.read();
      if (done) break;
      take(value);
    }
  } finally {
    // Frees the connection if take threw.
    reader?.cancel().catch(() => {});
  }
}

function sizeOf(body: unknown): number {
  if (body instanceof FormData) return [...body.values()].reduce((sum, part) => sum + sizeOf(part), 0);
  if (typeof body === "string") return new Blob([body]).size;
  return body instanceof Blob ? body.size : 0;
}

/** Aborts one attempt when its time is up, or when the caller's signal aborts. */
class Deadline {
  private readonly controller = new AbortController();
  private timer?: ReturnType<typeof setTimeout>;
  private readonly follow = (): void => this.controller.abort(this.caller?.reason);
  readonly signal = this.controller.signal;

  constructor(
    private readonly millis: number,
    private readonly caller?: AbortSignal,
  ) {
    caller?.addEventListener("abort", this.follow);
    this.restart();
  }

  restart(extraMillis = 0): void {
    clearTimeout(this.timer);
    const expire = (): void =>
      this.controller.abort(new ApiError({ code: "TIMEOUT", message: `no answer within ${this.millis} ms` }));
    // A longer delay overflows, and fires at once.
    this.timer = setTimeout(expire, Math.min(this.millis + extraMillis, 2 ** 31 - 1));
  }

  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      this.signal.addEventListener("abort", () => reject(this.signal.reason));
      work.then(resolve, reject);
    });
  }

  clear(): void {
    clearTimeout(this.timer);
    this.caller?.removeEventListener("abort", this.follow);
  }
}

/** Ends early if the signal aborts. */
export function sleep(millis: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve();
    const wake = (): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, millis);
    signal?.addEventListener("abort", wake);
  });
}
