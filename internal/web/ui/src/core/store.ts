import { type Signal, signal } from "@preact/signals";
import type { Schemas } from "@tierfeed/client";
import type { Api } from "./api";
import { CommentCounts } from "./comment-counts";
import { Follows } from "./follows";
import { Live } from "./live";
import { keyOf, type Reactable, Reactions } from "./reactions";
import { Spaces } from "./spaces";
import { stored } from "./stored";
import type { Post } from "./types";

const entriesKept = 20;

/** A press of a reaction or of Follow. It names the state wanted, so it is safe to make twice. */
export type Choice = { on: boolean } & ({ kind: string; subject: Reactable } | { kind: "follow"; userId: string });

/** All that the page knows as one viewer, which every view reads. The next viewer gets another. */
export class Store {
  readonly reactions: Reactions;
  readonly follows: Follows;
  readonly commentCounts: CommentCounts;
  readonly spaces: Spaces;
  /** How many of the viewer's changes of each kind have come to an end. */
  readonly made = { fav: signal(0), follow: signal(0), space: signal(0) };
  /** The number of unread notifications, once it is known. */
  readonly unread = signal<number | undefined>(undefined);
  readonly live: Live;

  private readonly unsaved: Signal<Record<string, Choice>>;
  private readonly saving = new Set<Promise<void>>();
  private readonly kept = new Map<string, unknown>();

  constructor(
    private readonly api: Api,
    viewerId: string | undefined,
  ) {
    this.reactions = new Reactions(api);
    this.follows = new Follows(api);
    this.commentCounts = new CommentCounts(api);
    this.spaces = new Spaces(api, viewerId !== undefined);
    this.live = new Live(api);
    this.unsaved = stored<Record<string, Choice>>(`unsent.${viewerId ?? ""}`, {}, "sessionStorage");
  }

  /** The choices that the server has yet to confirm, including those made before a reload. */
  get pending(): Choice[] {
    return Object.values(this.unsaved.peek());
  }

  /** Shows a choice at once, and saves it. If that fails, undoes it and throws. */
  async choose(choice: Choice): Promise<void> {
    const following = "userId" in choice;
    const key = `${choice.kind} ${following ? choice.userId : keyOf(choice.subject)}`;
    const saved = following
      ? this.follows.set(choice.userId, choice.on)
      : this.reactions.set(choice.subject, choice.kind, choice.on);
    this.unsaved.value = { ...this.unsaved.value, [key]: choice };
    this.saving.add(saved);
    try {
      await saved;
    } finally {
      const { [key]: _, ...others } = this.unsaved.value;
      this.unsaved.value = others;
      this.saving.delete(saved);
      if (following) this.made.follow.value++;
      else if (choice.kind === "fav") this.made.fav.value++;
    }
  }

  /** Resolves when the choices made so far have been saved or undone. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.saving);
  }

  /** Takes over the counts of a fresh answer, for every view of the post. */
  learn(post: Post): void {
    this.reactions.learn(post);
    this.commentCounts.learn(post);
  }

  /** Takes over a live event's counts. */
  hear(post: Post, counts: Schemas["LiveEvents"]["counts"]): void {
    this.commentCounts.learn(this.api.heard(counts));
    // The event doesn't say whether it counts a reaction that the server has yet to confirm. An answer does.
    const unsure = this.reactions.unsaved().some(({ postId, commentId }) => postId === post.id && !commentId);
    if (unsure) this.settled().then(() => this.recount([post.id]));
    else this.reactions.learn(this.api.heard({ ...this.reactions.snapshot(post), ...counts }));
  }

  /** Reads the counts of up to 100 posts. If that fails, the old ones stay until the next answer or event. */
  async recount(ids: string[]): Promise<void> {
    const page = await this.api.get("knowposts/batch", { query: { ids } }).catch(() => null);
    for (const post of page?.items ?? []) this.learn(post);
  }

  /** What one history entry has read, such as a list. Those that were shown longest ago are dropped. */
  keep<T>(entry: string, open: () => T): T {
    const value = (this.kept.get(entry) as T | undefined) ?? open();
    this.kept.delete(entry);
    this.kept.set(entry, value);
    for (const old of [...this.kept.keys()].slice(0, -entriesKept)) this.kept.delete(old);
    return value;
  }
}
