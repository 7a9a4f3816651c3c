import { batch, signal } from "@preact/signals";
import type { ListRoute } from "@tierfeed/client";
import type { Api } from "./api";
import type { Page, Served } from "./types";

/** The lists that answer with a page of items, and their parameters. */
export type PagedRoute = Exclude<ListRoute, `relation/follow${string}`>;
export type Query = Record<string, string | number | boolean | undefined>;

const largestPage = 50;

export interface ServedPage<T> extends Page<T> {
  number: number;
  served: Served | null;
}

/** A cursor walk through one list. */
export class Pager<T> {
  readonly pages = signal<ServedPage<T>[]>([]);
  /** Why the last load failed. It stays until one succeeds. */
  readonly error = signal<unknown>(null);
  readonly loading = signal(false);
  private outdated = false;
  private latest?: { walk: () => Promise<ServedPage<T>[]> };

  constructor(
    private readonly api: Api,
    private readonly route: PagedRoute,
    private readonly input: { path?: Record<string, string>; query?: Query },
    /** Called just before what is on show moves, because the list's top has changed. */
    private readonly beforeShift?: () => void,
  ) {}

  get ended(): boolean {
    return this.pages.value.at(-1)?.nextCursor === null;
  }

  get items(): T[] {
    return this.pages.value.flatMap((page) => page.items);
  }

  async more(): Promise<void> {
    if (this.loading.value || this.ended) return;
    await this.load(async () => {
      const page = await this.next(this.pages.value);
      return [...this.pages.value, page];
    });
  }

  /** Reads from the top again, until there is enough. What is on show stays until all of it has come. */
  restart(enough: (items: T[]) => boolean = () => true): Promise<void> {
    return this.load(async () => {
      const pages = [await this.next([])];
      while (pages.at(-1)?.nextCursor && !enough(pages.flatMap((page) => page.items))) {
        pages.push(await this.next(pages, largestPage));
      }
      return pages;
    });
  }

  /** Reads again as much as is on show, after the load that is under way. */
  refresh(): void {
    this.outdated = this.loading.value;
    const { length } = this.items;
    if (!this.outdated) this.restart((items) => items.length >= length);
  }

  /** Repeats the last load. */
  async retry(): Promise<void> {
    if (this.latest) await this.load(this.latest.walk);
  }

  /** Puts an answer to `since` above the rest. */
  prepend({ items, headCursor }: Page<T>): void {
    const [first, ...rest] = this.pages.value;
    if (first) this.show([{ ...first, items: [...items, ...first.items], headCursor }, ...rest]);
  }

  /** Reads one page of the list, and keeps nothing of it. */
  read(at: Query): Promise<[Page<T>, Served | null]> {
    const input = { ...this.input, query: { ...this.input.query, ...at } };
    const page: Promise<[unknown, Served | null]> = this.api.timed(this.route, input as never);
    return page as Promise<[Page<T>, Served | null]>;
  }

  private async next(before: ServedPage<T>[], size?: number): Promise<ServedPage<T>> {
    const [page, served] = await this.read({ cursor: before.at(-1)?.nextCursor ?? undefined, size });
    return { ...page, served, number: before.length + 1 };
  }

  private async load(walk: () => Promise<ServedPage<T>[]>): Promise<void> {
    const load = { walk };
    this.latest = load;
    this.loading.value = true;
    let pages: ServedPage<T>[] | undefined;
    let error: unknown = null;
    try {
      pages = await walk();
    } catch (failure) {
      error = failure;
    }
    if (load !== this.latest) return;
    batch(() => {
      if (pages) this.show(pages);
      this.error.value = error;
      this.loading.value = false;
    });
    if (this.outdated && pages) this.refresh();
  }

  private show(pages: ServedPage<T>[]): void {
    if (pages[0] !== this.pages.value[0]) this.beforeShift?.();
    this.pages.value = pages;
  }
}
