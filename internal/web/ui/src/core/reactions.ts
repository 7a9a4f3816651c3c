import { type Signal, signal } from "@preact/signals";
import type { Api } from "./api";
import type { Post } from "./types";

export type ReactionKind = "like" | "fav";
type Held = Record<ReactionKind, { on: boolean; count: number }>;

function held(post: Post): Held {
  return { like: { on: post.liked, count: post.likeCount }, fav: { on: post.faved, count: post.favoriteCount } };
}

/** One viewer's reactions by post, so that a list and a post's own page agree. */
export class Reactions {
  private readonly posts = new Map<string, Signal<Held>>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly api: Api) {}

  of(post: Post): Signal<Held> {
    const state = this.posts.get(post.id) ?? signal(held(post));
    this.posts.set(post.id, state);
    return state;
  }

  /** Takes over what a fresh answer says. */
  learn(post: Post): void {
    this.of(post).value = held(post);
  }

  /** Shows the change at once and undoes it if it is refused. Requests go one by one, so the last click wins. */
  async toggle(post: Post, kind: ReactionKind): Promise<void> {
    const state = this.of(post);
    const show = (on: boolean): void => {
      const now = state.value[kind];
      if (now.on !== on) state.value = { ...state.value, [kind]: { on, count: now.count + (on ? 1 : -1) } };
    };
    const wanted = !state.value[kind].on;
    show(wanted);
    const sent = this.queue.then(() => react(this.api, post.id, kind, wanted));
    this.queue = sent.catch(() => show(!wanted));
    await sent;
  }
}

export function react(api: Api, postId: string, kind: ReactionKind, on: boolean): Promise<{ changed: boolean }> {
  return api.send("POST", `action/${on ? "" : "un"}${kind}`, { entityType: "knowpost", entityId: postId });
}
