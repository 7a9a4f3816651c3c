import { type Signal, signal } from "@preact/signals";
import { Reactions as ClientReactions, type Reactable, type ReactionState } from "@tierfeed/client";
import type { Api } from "./api";

export type { Reactable };

/** Tells a post from a comment, whose id may be the same. */
export function keyOf(subject: Reactable): string {
  return "postId" in subject ? `${subject.postId}/${subject.id}` : subject.id;
}

/** The client's reactions, which a component follows by reading them. */
export class Reactions extends ClientReactions {
  /** One signal for each post and comment, so that a like draws one card again and not a list of thousands. */
  private readonly changes = new Map<string, Signal<object>>();

  constructor(private readonly api: Api) {
    super(api);
    this.subscribe((postId, commentId) => {
      this.changesOf(commentId ? `${postId}/${commentId}` : postId).value = {};
    });
  }

  /** Learns which of the site's kinds exclude one another. */
  async loadGroups(): Promise<void> {
    this.groups = (await this.api.get("reactions")).groups;
  }

  override get(subject: Reactable, kind: string): ReactionState {
    void this.changesOf(keyOf(subject)).value;
    return super.get(subject, kind);
  }

  /** The reactions on show, with nothing of the text, so that they may be kept across a reload. */
  snapshot(subject: Reactable): Reactable {
    const state = (kind: string): ReactionState => super.get(subject, kind);
    const kinds = Object.keys(subject.reactions ?? {});
    const common = {
      id: subject.id,
      liked: state("like").on,
      likeCount: state("like").count,
      reactions: Object.fromEntries(kinds.map((kind) => [kind, state(kind).count])),
      myReactions: kinds.filter((kind) => state(kind).on),
    };
    if ("postId" in subject) return { ...common, postId: subject.postId };
    return { ...common, faved: state("fav").on, favoriteCount: state("fav").count };
  }

  private changesOf(key: string): Signal<object> {
    const changes = this.changes.get(key) ?? signal({});
    this.changes.set(key, changes);
    return changes;
  }
}
