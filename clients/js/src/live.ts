import type { Client } from "./client.js";
import { ApiError } from "./error.js";
import { EventStreamParser, type Message } from "./event-stream.js";
import { backoffMillis, sleep } from "./transport.js";
import type { Schemas } from "./types.js";

/** The server sends a comment every 20 s, so a connection that misses two is dead. */
const silenceMillis = 40_000;
const longestBackoffMillis = 30_000;

export type Watch = "feed" | "following" | "notifications" | `${"tag" | "author" | "space" | "post"}:${string}`;

/** Later servers may add types. */
export type LiveEvent = {
  [T in keyof Schemas["LiveEvents"]]: { type: T; data: Schemas["LiveEvents"][T]; id?: string };
}[keyof Schemas["LiveEvents"]];

export interface LiveOptions {
  /** Up to 100. */
  watch: Watch[];
  /** An earlier stream's `lastEventId`, to go on from there. */
  lastEventId?: string;
  onEvent: (event: LiveEvent) => void;
  /** Called for each connection that the server accepts. */
  onOpen?: () => void;
  /** Called for each connection that fails. Without `willRetry`, the server has refused the stream and it is closed. */
  onError?: (error: unknown, willRetry: boolean) => void;
}

/** Opens a live stream, which reconnects and resumes until it is closed or refused. */
export function live(client: Client, options: LiveOptions): LiveStream {
  return new LiveStream(client, options);
}

export class LiveStream {
  lastEventId?: string;
  private readonly stop = new AbortController();
  /** The server's latest `retry:`. */
  private retryMillis = 0;
  /** The connections that have ended since one last brought something. */
  private failures = 0;
  private wasOpen = false;

  constructor(
    private readonly client: Client,
    private readonly options: LiveOptions,
  ) {
    this.lastEventId = options.lastEventId;
    this.run();
  }

  /** Ends the stream. No callback is called afterwards. */
  close(): void {
    this.stop.abort();
  }

  private async run(): Promise<void> {
    const { signal } = this.stop;
    while (!signal.aborted) {
      let wait = 0;
      try {
        await this.connect();
      } catch (error) {
        const { status = 0, retryAfter = 0 } = error instanceof ApiError ? error : {};
        const willRetry = status < 400 || status >= 500 || status === 408 || status === 429;
        this.tell(() => this.options.onError?.(error, willRetry));
        if (!willRetry) this.close();
        wait = retryAfter * 1000;
      }
      await sleep(Math.max(wait, this.retryMillis) + backoffMillis(this.failures++, longestBackoffMillis), signal);
    }
  }

  private connect(): Promise<void> {
    const query = new URLSearchParams(this.options.watch.map((name) => ["watch", name]));
    const parser = new EventStreamParser();
    return this.client.stream(`live?${query}`, this.stop.signal, {
      lastEventId: this.lastEventId,
      silenceMillis,
      opened: () => this.opened(),
      received: (chunk) => {
        this.failures = 0;
        for (const message of parser.push(chunk)) this.take(message);
      },
    });
  }

  private opened(): void {
    this.tell(() => this.options.onOpen?.());
    // With no id to resume from, the server can't know that there was a gap.
    if (this.wasOpen && !this.lastEventId) this.tell(() => this.options.onEvent({ type: "reset", data: {} }));
    this.wasOpen = true;
  }

  private take({ event, data, id, retry }: Message): void {
    if (this.stop.signal.aborted) return;
    const parsed = event && data !== undefined && ({ type: event, data: JSON.parse(data), id } as LiveEvent);
    this.retryMillis = retry ?? this.retryMillis;
    this.lastEventId = id ?? this.lastEventId;
    if (id) this.client.reach(id);
    if (parsed) this.tell(() => this.options.onEvent(parsed));
  }

  /** What a callback throws is reported as uncaught, as an event listener's is, and the stream goes on. */
  private tell(callback: () => void): void {
    try {
      if (!this.stop.signal.aborted) callback();
    } catch (error) {
      queueMicrotask(() => {
        throw error;
      });
    }
  }
}
