import { computed, type Signal, signal } from "@preact/signals";
import type { Api } from "./api";
import type { Space } from "./types";

const largestPage = 50;

/** The spaces that the viewer is in, the site's first ones, and the names of any others that posts are in. */
export class Spaces {
  /** The viewer's own come first. */
  readonly listed = signal<Space[]>([]);
  readonly moderated = computed(() =>
    this.listed.value.filter(({ myRole }) => myRole === "moderator").map(({ id }) => id),
  );
  readonly loaded = signal(false);
  private readonly others = new Map<string, Signal<Space | undefined>>();
  private loads = 0;

  constructor(
    private readonly api: Api,
    private readonly signedIn: boolean,
  ) {}

  async load(): Promise<void> {
    const load = ++this.loads;
    const [mine, { items }] = await Promise.all([
      this.mine(),
      this.api.get("spaces", { query: { size: largestPage } }),
    ]);
    if (load !== this.loads) return;
    this.others.clear();
    this.listed.value = [...mine, ...items.filter(({ id }) => !mine.some((space) => space.id === id))];
    this.loaded.value = true;
  }

  /** A space, once it is known. One that can't be had is shown by its id. */
  get(id: string): Space | undefined {
    const listed = this.listed.value.find((space) => space.id === id);
    if (listed || !this.loaded.value) return listed;
    let other = this.others.get(id);
    if (!other) {
      const fetched = signal<Space | undefined>(undefined);
      this.api.get("spaces/{id}", { path: { id } }).then(
        (space) => (fetched.value = space),
        () => {},
      );
      other = fetched;
      this.others.set(id, other);
    }
    return other.value;
  }

  nameOf(id: string): string {
    return this.get(id)?.name ?? id;
  }

  private async mine(): Promise<Space[]> {
    const spaces: Space[] = [];
    if (!this.signedIn) return spaces;
    for await (const space of this.api.items("spaces", { query: { mine: true, size: largestPage } }))
      spaces.push(space);
    return spaces;
  }
}
