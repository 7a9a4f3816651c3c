import { type LiveEvent, type LiveStream, live, type Watch } from "@tierfeed/client";
import type { Api } from "./api";

export type { LiveEvent, Watch };

const mostTopics = 100;
/** The views of one screen begin to watch within this time, and so open one stream. */
const settleMillis = 90;

const isPost = (topic: Watch): number => Number(topic.startsWith("post:"));

/**
 * The tab's one stream, which carries what the views on show watch. A browser allows a site six HTTP/1.1 connections,
 * so a hidden tab closes it. Each new stream goes on from where the last one ended.
 */
export class Live {
  private readonly watchers = new Map<(event: LiveEvent) => void, Watch[]>();
  private open?: { stream: LiveStream; topics: Watch[] };
  private lastEventId?: string;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(private readonly api: Api) {}

  /** The listener hears every watcher's events, since an event doesn't name its topic. */
  watch(topics: Watch[], listener: (event: LiveEvent) => void): () => void {
    this.watchers.set(listener, topics);
    document.addEventListener("visibilitychange", this.update);
    this.updateSoon();
    return () => {
      this.watchers.delete(listener);
      if (this.watchers.size === 0) document.removeEventListener("visibilitychange", this.update);
      this.updateSoon();
    };
  }

  private updateSoon(): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(this.update, settleMillis);
  }

  private readonly update = (): void => {
    // Past the limit, it is the counts of the posts that came into view first that stop moving.
    const watched = document.hidden ? [] : [...new Set([...this.watchers.values()].reverse().flat())];
    const topics = watched.sort((a, b) => isPost(a) - isPost(b)).slice(0, mostTopics);
    const { open } = this;
    if (open && topics.length > 0 && topics.every((topic) => open.topics.includes(topic))) return;

    open?.stream.close();
    this.lastEventId = open?.stream.lastEventId ?? this.lastEventId;
    this.open = topics.length > 0 ? { stream: this.connect(topics), topics } : undefined;
  };

  private connect(watch: Watch[]): LiveStream {
    let fresh = this.lastEventId === undefined;
    const onEvent = (event: LiveEvent): void => {
      for (const listener of [...this.watchers.keys()]) listener(event);
    };
    // A fresh stream doesn't tell what happened between the views' reads and its start.
    const onOpen = (): void => {
      if (fresh) onEvent({ type: "reset", data: {} });
      fresh = false;
    };
    return live(this.api, { watch, lastEventId: this.lastEventId, onEvent, onOpen });
  }
}
