import { useRef, useState } from "preact/hooks";
import { useApp } from "./app";
import { type Loaded, useBanner, useLoad, usePlace, usePoll } from "./hooks";
import { type Place, reaches } from "./place";

const pageSize = 20;
const largestPage = 50;
/** A row counts as gone once the list has been read this far past the last row that was found. */
const searchDepth = 100;

interface ListPage {
  items: unknown[];
  nextCursor: string | null;
}
type ItemIn<P extends ListPage> = P["items"][number];

/** Which page of a list to read. */
export interface At {
  cursor?: string;
  size: number;
}

export interface Source<P extends ListPage> {
  read: (at: At) => Promise<P>;
  idOf: (item: ItemIn<P>) => string;
  /**
   * For rows with buttons, which must not move under the pointer. They keep their order, one that leaves the list stays
   * and is marked, and new ones that belong above wait to be asked for.
   */
  steady?: boolean;
}

export interface Row<T> {
  id: string;
  item: T;
  /** Set once it has left the list. The item is then as it was last seen. */
  gone: boolean;
}

interface Reading<P extends ListPage> {
  rows: Row<ItemIn<P>>[];
  /** How many new rows belong above the last one. */
  waiting: number;
  more: boolean;
  firstPage: P;
}

export interface Rows<P extends ListPage = ListPage> extends Loaded<Reading<P>> {
  /** Set from one of the viewer's own acts, or a press of Refresh or Show more, until the list has been read again. */
  behind: boolean;
  /** The app's revision that the rows reflect. */
  revision: number;
  showMore: () => void;
  /** Reads the list again unnoticed. */
  refresh: () => void;
  /** Brings in the rows that wait, and drops those that are gone. */
  reset: () => void;
}

export const present = <T>(rows: Row<T>[]): Row<T>[] => rows.filter((row) => !row.gone);

/** The rows on show, in their order but as they now are, and then the next ones until there are enough. */
function merge<T>(shown: Row<T>[], fresh: Row<T>[], wanted: number): { rows: Row<T>[]; waiting: number; read: number } {
  const known = new Set(shown.map((row) => row.id));
  const now = new Map(fresh.map((row) => [row.id, row]));
  const rows = shown.map((row) => now.get(row.id) ?? { ...row, gone: true });
  const kept = present(rows).length;
  const end = fresh.findLastIndex((row) => known.has(row.id)) + 1;
  const added = fresh.slice(end, end + Math.max(wanted - kept, 0));
  return { rows: [...rows, ...added], waiting: end - kept, read: end + added.length };
}

/** Reads a list from its top, far enough to judge the rows that are to stay, or else to reach the place. */
async function walk<P extends ListPage>(
  source: Source<P>,
  wanted: number,
  staying: Row<ItemIn<P>>[] | undefined,
  place: Place | undefined,
): Promise<Reading<P>> {
  const firstPage = await source.read({ size: pageSize });
  const seen = new Map<string, Row<ItemIn<P>>>();
  for (let page = firstPage; ; page = await source.read({ cursor: page.nextCursor ?? undefined, size: largestPage })) {
    for (const item of page.items) seen.set(source.idOf(item), { id: source.idOf(item), item, gone: false });
    const fresh = [...seen.values()];
    const ended = page.nextCursor === null;
    if (staying) {
      const { rows, waiting, read } = merge(staying, fresh, wanted);
      const judged = present(staying).every((row) => seen.has(row.id)) || fresh.length - read >= searchDepth;
      if (ended || (judged && present(rows).length >= wanted)) {
        return { rows, waiting, more: !ended || read < fresh.length, firstPage };
      }
    } else if (ended || (fresh.length >= wanted && reaches(place, fresh))) {
      return { rows: fresh, waiting: 0, more: !ended, firstPage };
    }
  }
}

/**
 * A list that is read again after each of the viewer's acts, and keeps the reader's place. Nothing of it outlives the
 * view, so a return to it never shows an old state.
 */
export function useRows<P extends ListPage>(source: Source<P>): Rows<P> {
  const app = useApp();
  const { visits } = app;
  const [asked, setAsked] = useState({ wanted: pageSize, resets: 0 });
  const revision = app.revision.value;
  const shown = useRef<(Reading<P> & { asked: typeof asked; revision: number }) | undefined>(undefined);

  const loaded = useLoad(async () => {
    const before = shown.current;
    const staying = source.steady && before?.asked.resets === asked.resets ? before.rows : undefined;
    visits.remember();
    const reading = await walk(source, asked.wanted, staying, visits.place);
    visits.remember();
    return { ...reading, asked, revision };
  }, `${revision} ${asked.wanted} ${asked.resets}`);
  const { value } = loaded;
  shown.current = value;
  useBanner(value && loaded);
  // Only a real change goes to the place again, which would stop a scroll that is under way.
  usePlace(value && JSON.stringify(value.rows));

  return {
    ...loaded,
    behind: value?.revision !== revision || JSON.stringify(value.asked) !== JSON.stringify(asked),
    revision: value?.revision ?? 0,
    showMore: () => setAsked({ ...asked, wanted: present(value?.rows ?? []).length + pageSize }),
    reset: () => setAsked({ ...asked, resets: asked.resets + 1 }),
  };
}

/** Reads something again every few seconds. After a failure, its own retries take over. */
export function useKeptCurrent(loaded: Pick<Rows, "error" | "refresh">): void {
  // The first poll comes at once, when the first load is under way.
  const started = useRef(false);
  usePoll(async () => {
    if (started.current && !loaded.error) loaded.refresh();
    started.current = true;
  }, 5000);
}
