import type { Client } from "./client.js";
import { ApiError } from "./error.js";
import type { Comment, Item } from "./types.js";

type Counted = "id" | "liked" | "likeCount" | "reactions" | "myReactions";

/** An item, a detail or a comment. */
export type Reactable = Pick<Item, Counted | "faved" | "favoriteCount"> | Pick<Comment, Counted | "postId">;

/** What to show on one button. */
export interface ReactionState {
  on: boolean;
  count: number;
  /** The server has yet to confirm `on`. */
  saving: boolean;
}

interface Target {
  postId: string;
  commentId?: string;
}

interface Choice {
  kind: string;
  on: boolean;
}

export interface UnsavedReaction extends Target, Choice {}

/** The server's state of a group: the user's kind, each kind's count, and when it was so by the client's clock. */
interface Known {
  mine?: string;
  counts: Map<string, number>;
  time: number;
}

/** One group of kinds on one post or comment. */
interface Entry {
  target: Target;
  known: Known;
  /** When the answer that gave the counts was asked for. A write says nothing of other people's reactions. */
  counted: number;
  /** The user's latest choice, until it is saved or refused. */
  change?: Choice & { saved: Promise<void> };
}

/**
 * One user's reactions, shown before the server confirms them. Each group of kinds on a post or comment has at most one
 * request under way, so the last click wins and a request that hangs holds up no other.
 */
export class Reactions {
  private readonly entries = new Map<string, Entry>();
  private readonly listeners = new Set<(postId: string, commentId?: string) => void>();

  /** `groups` are the kinds that exclude one another, from `GET reactions`. Any other kind stands alone. */
  constructor(
    private readonly client: Client,
    public groups: string[][] = [],
  ) {}

  /**
   * What to show for a post or comment, given as the client returned it. Of all the answers and writes seen so far the
   * newest counts, so an old list agrees with a post's own page, and a slow answer doesn't undo a click.
   */
  get(subject: Reactable, kind: string): ReactionState {
    const entry = this.entry(subject, kind);
    const mine = shown(entry);
    return { on: mine === kind, count: countWith(entry.known, kind, mine), saving: entry.change !== undefined };
  }

  /** Shows the change at once. Resolves when the last choice is saved; if that fails, undoes it and throws. */
  set(subject: Reactable, kind: string, on: boolean): Promise<void> {
    const entry = this.entry(subject, kind);
    if (!on && (shown(entry) ?? kind) !== kind) return entry.change?.saved ?? Promise.resolve();
    entry.change = { kind, on, saved: entry.change?.saved ?? this.save(entry, { kind, on }) };
    const { saved } = entry.change;
    this.notify(entry.target);
    return saved;
  }

  toggle(subject: Reactable, kind: string): Promise<void> {
    return this.set(subject, kind, !this.get(subject, kind).on);
  }

  /** Takes over what a fresh answer says, and tells the listeners, so that other views of it follow. */
  learn(subject: Reactable): void {
    for (const kind of ["like", "fav", ...Object.keys(subject.reactions ?? {})]) this.entry(subject, kind);
    this.notify(targetOf(subject));
  }

  /** The choices that the server has yet to confirm, which a page can keep across a reload. */
  unsaved(): UnsavedReaction[] {
    return [...this.entries.values()].flatMap(({ target, change }) =>
      change ? [{ ...target, kind: change.kind, on: change.on }] : [],
    );
  }

  /** Calls the listener whenever a change is made, saved or undone, until the returned function is called. */
  subscribe(listener: (postId: string, commentId?: string) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private entry(subject: Reactable, kind: string): Entry {
    const group = this.groups.find((kinds) => kinds.includes(kind)) ?? [kind];
    const time = this.client.timeOf(subject);
    const known = knownOf(subject, group, time);
    const target = targetOf(subject);
    const key = `${target.postId} ${target.commentId} ${group}`;
    const entry = this.entries.get(key) ?? { target, known, counted: time };
    this.entries.set(key, entry);
    if (time > entry.counted) {
      entry.counted = time;
      entry.known = time > entry.known.time ? known : withMine(known, entry.known.mine, entry.known.time);
    }
    return entry;
  }

  private async save(entry: Entry, first: Choice): Promise<void> {
    const { postId, commentId } = entry.target;
    const react = (kind: string, on: boolean): Promise<boolean> =>
      this.client.react(commentId ? { commentId } : postId, kind, on, { keepalive: true });
    const chosen = (): Choice => entry.change ?? first;
    // The kinds of which the server may have either state.
    const unsure = new Set<string>();
    try {
      for (let choice = first; ; choice = chosen()) {
        try {
          const kinds = choice.on ? [choice.kind] : new Set([entry.known.mine ?? choice.kind, ...unsure]);
          for (const kind of kinds) await react(kind, choice.on);
          entry.known = withMine(entry.known, kindOf(choice), this.client.now());
          unsure.clear();
          if (kindOf(chosen()) === kindOf(choice)) return;
        } catch (error) {
          if (error instanceof ApiError && error.maybeApplied) unsure.add(choice.kind);
          if (kindOf(chosen()) === kindOf(choice)) throw error;
        }
      }
    } finally {
      entry.change = undefined;
      this.notify(entry.target);
      if (unsure.size > 0) this.reread(entry.target);
    }
  }

  /** After a write with no clear answer, only the server knows. If it still can't say, the next answer will. */
  private async reread({ postId, commentId }: Target): Promise<void> {
    const route = commentId ? "comments/{id}" : "knowposts/detail/{id}";
    const subject = await this.client.get(route, { path: { id: commentId ?? postId }, retries: 0 }).catch(() => null);
    if (subject) this.learn(subject);
  }

  private notify({ postId, commentId }: Target): void {
    for (const listener of this.listeners) listener(postId, commentId);
  }
}

function targetOf(subject: Reactable): Target {
  return "postId" in subject ? { postId: subject.postId, commentId: subject.id } : { postId: subject.id };
}

function knownOf(subject: Reactable, group: string[], time: number): Known {
  const stateOf = (kind: string): [on: boolean, count: number] => {
    if (kind === "like") return [subject.liked, subject.likeCount];
    if (kind === "fav" && "faved" in subject) return [subject.faved, subject.favoriteCount];
    return [subject.myReactions?.includes(kind) ?? false, subject.reactions?.[kind] ?? 0];
  };
  const counts = new Map(group.map((kind) => [kind, stateOf(kind)[1]]));
  return { mine: group.find((kind) => stateOf(kind)[0]), counts, time };
}

/** The user's kind in the group after this choice, if any. */
function kindOf({ kind, on }: Choice): string | undefined {
  return on ? kind : undefined;
}

function shown({ known, change }: Entry): string | undefined {
  return change ? kindOf(change) : known.mine;
}

function countWith(known: Known, kind: string, mine?: string): number {
  return Math.max(0, (known.counts.get(kind) ?? 0) + Number(mine === kind) - Number(known.mine === kind));
}

function withMine(known: Known, mine: string | undefined, time: number): Known {
  const counts = new Map([...known.counts.keys()].map((kind) => [kind, countWith(known, kind, mine)]));
  return { mine, counts, time };
}
