import { type Served, tiers } from "./types";

const prefix = "api/v1/";

export type Query = Record<string, string | number | null | undefined>;

/** A refusal by the server, or with status 0 a failure to reach it. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

function endpoint(path: string, query: Query = {}): string {
  const url = new URL(prefix + path, location.href);
  for (const [name, value] of Object.entries(query)) {
    if (value != null) url.searchParams.set(name, String(value));
  }
  return url.href;
}

/**
 * The address on this origin of a URL from an answer, or null for another site's. Answers name the public URL, which
 * need not be the one in the address bar, and the server's URLs work on every node.
 */
export function ownUrl(address: string): string | null {
  const url = URL.parse(address, location.href);
  if (!url?.protocol.startsWith("http")) return null;
  const start = url.pathname.indexOf(`/${prefix}`);
  if (start >= 0) return endpoint(url.pathname.slice(start + prefix.length + 1) + url.search);
  return url.origin === location.origin ? url.href : null;
}

async function request(url: string, init: RequestInit = {}): Promise<Response> {
  // Past the browser's cache, so that the tier and time on show are the server's.
  const response = await fetch(url, { cache: "no-store", ...init }).catch(() => {
    throw new ApiError(0, "");
  });
  if (response.ok) return response;
  const problem: { message?: string } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, problem.message ?? `HTTP ${response.status}`);
}

/** The public API, as one viewer. */
export class Api {
  constructor(
    private readonly token: string | null,
    private readonly onRefused?: () => void,
  ) {}

  async get<T>(path: string, query?: Query): Promise<T> {
    return (await this.call("GET", endpoint(path, query))).json();
  }

  /** A read, with the tier that served it and the round trip as the browser's network layer timed it. */
  async timed<T>(path: string, query?: Query): Promise<[T, Served | null]> {
    const url = endpoint(path, query);
    performance.clearResourceTimings();
    const start = performance.now();
    const response = await this.call("GET", url);
    const waited = performance.now() - start;
    const body: T = await response.json();
    const [timing] = performance.getEntriesByName(url) as PerformanceResourceTiming[];
    const tier = tiers.find((name) => name === response.headers.get("Tierfeed-Source"));
    return [body, tier ? { tier, millis: timing ? timing.responseStart - timing.requestStart : waited } : null];
  }

  async send<T = void>(method: "POST" | "PATCH" | "DELETE", path: string, body?: object, query?: Query): Promise<T> {
    const text = await (await this.call(method, endpoint(path, query), body)).text();
    return text ? JSON.parse(text) : (undefined as T);
  }

  /** A post's Markdown. Its URL needs no token. */
  async content(contentUrl: string): Promise<string> {
    return (await request(ownUrl(contentUrl) ?? contentUrl)).text();
  }

  /** Stores an image for a post and gives its URL. */
  async upload(postId: string, file: File): Promise<string> {
    const { putUrl, headers } = await this.send<{ putUrl: string; headers: Record<string, string> }>(
      "POST",
      "storage/presign",
      { scene: "knowpost_image", postId, contentType: file.type },
    );
    await request(ownUrl(putUrl) ?? putUrl, { method: "PUT", headers, body: file });
    return putUrl.replace(/\?.*/, "");
  }

  private async call(method: string, url: string, body?: object): Promise<Response> {
    const headers = new Headers();
    if (this.token) headers.set("Authorization", `Bearer ${this.token}`);
    if (body) headers.set("Content-Type", "application/json");
    try {
      return await request(url, { method, headers, body: body && JSON.stringify(body) });
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) this.onRefused?.();
      throw error;
    }
  }
}
