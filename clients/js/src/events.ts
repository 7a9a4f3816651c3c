import type { Client } from "./client.js";
import type { CallOptions, Schemas } from "./types.js";

/** The longest that the server holds a request while there is no event. */
const waitSeconds = 30;

export interface EventOptions extends Pick<CallOptions, "signal" | "retries"> {
  /** A page's `nextCursor`. Without it, from the oldest event kept. */
  after?: string;
  /** The most events in a page, up to 1,000. */
  size?: number;
}

/** Reads the site's events with a service's token, and waits for more. A page may be empty if only the cursor moved. */
export async function* followEvents(client: Client, options: EventOptions = {}): AsyncGenerator<Schemas["EventList"]> {
  const { size, signal, retries } = options;
  const timeout = (waitSeconds + 10) * 1000;
  for (let { after } = options; ; ) {
    const page = await client.get("events", { query: { after, size, wait: waitSeconds }, signal, retries, timeout });
    if (page.items.length > 0 || page.nextCursor !== after) yield page;
    after = page.nextCursor;
  }
}
