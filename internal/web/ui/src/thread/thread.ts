import { computed, signal } from "@preact/signals";
import type { Comment } from "@tierfeed/client";
import type { Api } from "../core/api";
import { hasStatus } from "../core/failure";
import { Pager } from "../core/pager";

export const sorts = ["old", "new", "top"] as const;
export type Sort = (typeof sorts)[number];

/** Past this many comments that have been announced and not yet read, it is cheaper to read the list again. */
const longestBacklog = 20;

/** A list as far as it has been walked, and the comments of it that are known from elsewhere. */
export interface Stretch {
  walked: Comment[];
  beyond: Comment[];
}

export const byAge = (a: Comment, b: Comment): number =>
  Date.parse(a.createTime) - Date.parse(b.createTime) || Number(BigInt(a.id) - BigInt(b.id));

/**
 * What a reader has of one post's comments: a walk through the top-level ones, a walk through the replies of each that
 * they have opened, and single comments, such as their own or a linked one. So a deep reply shows without all before it.
 */
export class Thread {
  readonly walk = signal<{ sort: Sort; around?: string; pager: Pager<Comment> } | null>(null);
  private readonly singles = signal(new Map<string, Comment>());
  private readonly replyWalks = signal(new Map<string, Pager<Comment>>());
  private backlog: string[] = [];

  constructor(
    private readonly api: Api,
    readonly postId: string,
  ) {}

  /** Starts the walk, at a linked comment if there is one. That comes with the one that it answers. */
  async open(sort: Sort, linkedId?: string): Promise<void> {
    const linked = linkedId ? await this.find(linkedId) : undefined;
    if (linked?.replyTo && linked.replyTo !== linked.rootId) await this.read(linked.replyTo);
    const root = linked && this.get(linked.rootId ?? linked.id);
    const listed = root && (root.status !== "deleted" || root.replyCount > 0);
    this.start(listed && sort === "top" ? "old" : sort, listed ? root.id : undefined);
  }

  start(sort: Sort, around?: string): void {
    const input = { path: { id: this.postId }, query: { sort, around } };
    const pager = new Pager<Comment>(this.api, "knowposts/{id}/comments", input);
    this.walk.value = { sort, around, pager };
    pager.restart();
  }

  /** Reads again the walks, and the latest single comments, which no walk would show to have gone. */
  refresh(): void {
    this.refreshWalks();
    for (const id of [...this.singles.value.keys()].slice(-longestBacklog)) this.read(id).catch(() => {});
  }

  private refreshWalks(): void {
    for (const pager of [this.walk.value?.pager, ...this.replyWalks.value.values()]) pager?.refresh();
  }

  /** Reads a comment and its top-level one. */
  async find(id: string): Promise<Comment | undefined> {
    const comment = await this.read(id);
    if (comment?.rootId && !this.get(comment.rootId)) await this.read(comment.rootId);
    return comment;
  }

  /** Reads one comment. If it has gone, so does what was known of it. */
  async read(id: string): Promise<Comment | undefined> {
    try {
      const comment = await this.api.get("comments/{id}", { path: { id } });
      if (comment.postId !== this.postId) return undefined;
      this.learn(comment);
      return comment;
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
      this.markDeleted(id);
      return undefined;
    }
  }

  learn(comment: Comment): void {
    const known = this.singles.value.get(comment.id);
    if (known && this.api.timeOf(known) > this.api.timeOf(comment)) return;
    this.singles.value = new Map(this.singles.value).set(comment.id, comment);
  }

  markDeleted(id: string): void {
    const comment = this.get(id);
    const blank = { content: "", authorId: null, authorNickname: null, authorAvatar: null, takedownReason: undefined };
    if (comment) this.learn(this.api.heard({ ...comment, ...blank, status: "deleted" }));
  }

  /** Reads a new comment, one at a time. A failure leaves it to the list, which says so and tries again. */
  async announce(id: string): Promise<void> {
    if (this.get(id) || this.backlog.push(id) > 1) return;
    try {
      while (this.backlog[0] && this.backlog.length <= longestBacklog) {
        await this.read(this.backlog[0]);
        this.backlog.shift();
      }
    } catch {}
    if (this.backlog.length > 0) this.refreshWalks();
    this.backlog = [];
  }

  get(id: string): Comment | undefined {
    return this.index.value.get(id);
  }

  /** Every comment that has been read. */
  get all(): Comment[] {
    return [...this.index.value.values()];
  }

  get roots(): Stretch {
    return this.stretch(null, this.walk.value?.pager.items ?? []);
  }

  repliesTo(root: Comment): Stretch & { pager?: Pager<Comment>; left: number } {
    const pager = this.replyWalks.value.get(root.id);
    const first = pager?.pages.value.length ? pager.items : root.replies;
    const stretch = this.stretch(root.id, first);
    // Those that were read after the top-level comment may be too new for its count.
    const counted = stretch.beyond.filter((reply) => this.api.timeOf(reply) < this.api.timeOf(root));
    const left = pager?.ended ? 0 : Math.max(root.replyCount - first.length - counted.length, pager ? 1 : 0);
    return { ...stretch, pager, left };
  }

  openReplies(id: string): void {
    const pager = new Pager<Comment>(this.api, "comments/{id}/replies", { path: { id } });
    this.replyWalks.value = new Map(this.replyWalks.value).set(id, pager);
    pager.restart();
  }

  private readonly index = computed(() => {
    const pagers = [this.walk.value?.pager, ...this.replyWalks.value.values()];
    const singles = this.singles.value.values();
    const newest = new Map<string, Comment>();
    for (const top of [...pagers.flatMap((pager) => pager?.items ?? []), ...singles]) {
      for (const comment of [top, ...top.replies]) {
        const other = newest.get(comment.id);
        if (!other || this.api.timeOf(comment) > this.api.timeOf(other)) newest.set(comment.id, comment);
      }
    }
    return newest;
  });

  private readonly singlesByRoot = computed(() => Map.groupBy(this.singles.value.values(), ({ rootId }) => rootId));

  private stretch(rootId: string | null, listed: Comment[]): Stretch {
    const ids = new Set(listed.map(({ id }) => id));
    const beyond = (this.singlesByRoot.value.get(rootId) ?? []).filter(({ id }) => !ids.has(id)).sort(byAge);
    const shown = (comments: Comment[]): Comment[] =>
      comments.map((comment) => this.get(comment.id) ?? comment).filter((comment) => this.shows(comment));
    return { walked: shown(listed), beyond: shown(beyond) };
  }

  /** A deleted comment stays for its replies' sake, or for its author and moderators to see why it was taken down. */
  private shows(comment: Comment): boolean {
    if (comment.status !== "deleted" || comment.takedownReason !== undefined) return true;
    if (comment.rootId !== null) return false;
    const { walked, beyond, left } = this.repliesTo(comment);
    return walked.length + beyond.length + left > 0;
  }
}
