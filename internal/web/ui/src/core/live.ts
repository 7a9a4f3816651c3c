export type LiveEvent =
  | { type: "post" | "changed" | "removed"; data: { id: string } }
  | { type: "counts"; data: { id: string; likeCount: number; favoriteCount: number; commentCount: number } }
  | { type: "comment"; data: { id: string; postId: string } }
  | { type: "unread"; data: { count: number } }
  | { type: "reset"; data: object };

/** What the views on show watch. */
export class Live {
  private readonly watchers = new Map<(event: LiveEvent) => void, string[]>();

  watch(topics: string[], listener: (event: LiveEvent) => void): () => void {
    this.watchers.set(listener, topics);
    return () => this.watchers.delete(listener);
  }
}
