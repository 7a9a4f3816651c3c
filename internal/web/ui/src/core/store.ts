import { type Signal, signal } from "@preact/signals";
import type { Api } from "./api";
import { Follows } from "./follows";
import { Live } from "./live";
import type { Pager } from "./pager";
import { type Reacted, type ReactionKind, Reactions } from "./reactions";
import { stored } from "./stored";
import type { Item } from "./types";

const listsKept = 20;

/** A press of Like, Favorite or Follow. It names the state wanted, so it is safe to make twice. */
export type Choice = { on: boolean } & ({ kind: ReactionKind; post: Reacted } | { kind: "follow"; userId: string });

export interface KeptList {
  pager: Pager<Item>;
  /** How many of the viewer's own changes bore on the list when it was last read from its top. */
  changes?: number;
}

/** All that the page knows as one viewer, which every view reads. The next viewer gets another. */
export class Store {
  readonly reactions: Reactions;
  readonly follows: Follows;
  /** How many choices of each kind have come to an end. */
  readonly made = { like: signal(0), fav: signal(0), follow: signal(0) };

  readonly moderatedSpaces = signal<string[]>([]);
  /** The number of unread notifications, once it is known. */
  readonly unread = signal<number | undefined>(undefined);
  readonly live = new Live();

  private readonly unsaved: Signal<Record<string, Choice>>;
  private readonly saving = new Set<Promise<void>>();
  private readonly lists = new Map<string, KeptList>();

  constructor(api: Api, viewerId: string | undefined) {
    this.reactions = new Reactions(api);
    this.follows = new Follows(api);
    this.unsaved = stored<Record<string, Choice>>(`choices.${viewerId ?? ""}`, {}, "sessionStorage");
  }

  /** The choices that the server has yet to confirm, including those made before a reload. */
  get pending(): Choice[] {
    return Object.values(this.unsaved.peek());
  }

  /** Shows a choice at once, and saves it. If that fails, undoes it and throws. */
  async choose(choice: Choice): Promise<void> {
    const key = `${choice.kind} ${choice.kind === "follow" ? choice.userId : choice.post.id}`;
    const saved =
      choice.kind === "follow"
        ? this.follows.set(choice.userId, choice.on)
        : this.reactions.set(choice.post, choice.kind, choice.on);
    this.unsaved.value = { ...this.unsaved.value, [key]: choice };
    this.saving.add(saved);
    try {
      await saved;
    } finally {
      const { [key]: _, ...others } = this.unsaved.value;
      this.unsaved.value = others;
      this.saving.delete(saved);
      this.made[choice.kind].value++;
    }
  }

  /** Resolves when the choices made so far have been saved or undone. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.saving);
  }

  /** The list of one history entry. Those that were shown longest ago are dropped. */
  list(entry: string, open: () => Pager<Item>): KeptList {
    const list = this.lists.get(entry) ?? { pager: open() };
    this.lists.delete(entry);
    this.lists.set(entry, list);
    for (const old of [...this.lists.keys()].slice(0, -listsKept)) this.lists.delete(old);
    return list;
  }
}
