import { type Signal, signal } from "@preact/signals";
import type { Api } from "./api";
import type { Post } from "./types";

type Counted = Pick<Post, "id" | "commentCount">;

/** The newest count of each post's comments, so that an old list agrees with the post's own page. */
export class CommentCounts {
  private readonly posts = new Map<string, Signal<{ count: number; time: number }>>();

  constructor(private readonly api: Api) {}

  get(post: Counted): number {
    const { count, time } = this.entry(post.id).value;
    return time > this.api.timeOf(post) ? count : post.commentCount;
  }

  learn(post: Counted): void {
    const entry = this.entry(post.id);
    const time = this.api.timeOf(post);
    if (time > entry.value.time) entry.value = { count: post.commentCount, time };
  }

  private entry(postId: string): Signal<{ count: number; time: number }> {
    const entry = this.posts.get(postId) ?? signal({ count: 0, time: 0 });
    this.posts.set(postId, entry);
    return entry;
  }
}
