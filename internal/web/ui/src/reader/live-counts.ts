import { useApp } from "../core/app";
import { useLive } from "../core/hooks";
import type { Post } from "../core/types";

/** Keeps the counts of these posts current. */
export function useLiveCounts(posts: Post[]): void {
  const { store } = useApp();
  useLive(
    posts.map(({ id }) => `post:${id}` as const),
    (event) => {
      if (event.type === "reset") store.recount(posts.map(({ id }) => id));
      if (event.type !== "counts") return;
      const post = posts.find(({ id }) => id === event.data.id);
      if (post) store.hear(post, event.data);
    },
  );
}
