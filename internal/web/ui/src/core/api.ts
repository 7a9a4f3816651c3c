import { ApiError, Client, type InputArgument, type Output, type Route } from "@tierfeed/client";
import { imageOrigins, root } from "./site";
import { type Served, tiers } from "./types";

export { ApiError };

/** The API as one viewer, with the page's own settings. */
export class Api extends Client {
  private readonly heardAt = new WeakMap<object, number>();

  constructor(token: string | null, onRefused?: () => void) {
    super({
      url: root,
      token: ({ refused }) => {
        if (refused) onRefused?.();
        return token;
      },
      // Past the browser's cache, so that the tier and time on show are the server's.
      cache: "no-store",
      // Someone is waiting, and can try again.
      timeout: 6000,
      retries: 1,
    });
  }

  /** Dates what a live event or a write has just told, so that it takes its place among the answers. */
  heard<T extends object>(news: T): T {
    this.heardAt.set(news, this.now());
    return news;
  }

  override timeOf(answer: object): number {
    return this.heardAt.get(answer) ?? super.timeOf(answer);
  }

  /** A read, with the tier that served it and the round trip as the browser's network layer timed it. */
  async timed<R extends Route<"get">>(
    route: R,
    ...input: InputArgument<"get", R>
  ): Promise<[Output<"get", R>, Served | null]> {
    performance.clearResourceTimings();
    const start = performance.now();
    const { data, headers, url } = await this.request("get", route, ...input);
    const timing = performance.getEntriesByName(url).at(-1) as PerformanceResourceTiming | undefined;
    const millis = timing ? timing.responseStart - timing.requestStart : performance.now() - start;
    const tier = tiers.find((name) => name === headers.get("Tierfeed-Source"));
    return [data, tier ? { tier, millis } : null];
  }
}

/**
 * The address from which the page may load an image, or null if it may not. Answers name the public URL, which need not
 * be the one in the address bar, and the server's URLs work on every node. Only this site's files get the signature.
 */
export function imageSource(address: string, imageQuery = ""): string | null {
  const url = URL.parse(address, root);
  if (!url?.protocol.startsWith("http")) return null;
  if (url.origin !== location.origin && imageOrigins.includes(url.origin)) return url.href;
  const own = new Client({ url: root }).resolve(url.href);
  if (own === null) return url.origin === location.origin ? url.href : null;
  return imageQuery && own.startsWith(`${root}api/v1/files/`) ? `${own.split("?")[0]}?${imageQuery}` : own;
}
