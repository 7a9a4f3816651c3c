import { type Signal, signal } from "@preact/signals";
import { type Api, ApiError } from "./api";

interface Relation {
  /** Whether the viewer follows the user, or has asked to. */
  on: boolean;
  /** Whether that is only a request. The answer to a follow doesn't say, so it is unknown until the next load. */
  requested?: boolean;
  blocking: boolean;
}

interface Entry {
  /** The server's state, if it has said, and when it was so by the client's clock. */
  known?: Relation;
  time: number;
  /** The viewer's latest choice, until it is saved or refused. */
  change?: { on: boolean; saved: Promise<void> };
}

/** Whom the viewer follows and blocks. A follow is shown before the server confirms it. A component follows it by reading it. */
export class Follows {
  private readonly users = new Map<string, Signal<Entry>>();

  constructor(private readonly api: Api) {}

  get(userId: string): Partial<Relation> & { saving: boolean } {
    const { known, change } = this.entry(userId).value;
    return change ? { on: change.on, blocking: known?.blocking, saving: true } : { ...known, saving: false };
  }

  /** Asks the server. An answer that is older than a saved change is dropped. */
  async load(toUserId: string): Promise<void> {
    const status = await this.api.get("relation/status", { query: { toUserId } });
    const entry = this.entry(toUserId);
    const time = this.api.timeOf(status);
    const { following, requested, blocking } = status;
    const known = { on: following || requested, requested, blocking };
    if (time > entry.value.time) entry.value = { ...entry.value, known, time };
  }

  /** Blocks a user, which ends a follow, or unblocks them. */
  async block(toUserId: string, blocking: boolean): Promise<void> {
    await this.api.post(blocking ? "relation/block" : "relation/unblock", { query: { toUserId } });
    const entry = this.entry(toUserId);
    entry.value = { ...entry.value, known: { on: false, requested: false, blocking }, time: this.api.now() };
  }

  /** Resolves when the last choice is saved; if that fails, undoes it and throws. */
  set(userId: string, on: boolean): Promise<void> {
    const entry = this.entry(userId);
    const saved = entry.value.change?.saved ?? this.save(userId, on);
    entry.value = { ...entry.value, change: { on, saved } };
    return saved;
  }

  /** Sends one request at a time, so that the last choice is also the last to arrive. */
  private async save(toUserId: string, first: boolean): Promise<void> {
    const entry = this.entry(toUserId);
    try {
      for (let on = first; ; on = !on) {
        await this.api.post(on ? "relation/follow" : "relation/unfollow", { query: { toUserId }, keepalive: true });
        const known = { on, blocking: entry.value.known?.blocking ?? false };
        entry.value = { ...entry.value, known, time: this.api.now() };
        if (entry.value.change?.on === on) return;
      }
    } catch (error) {
      // The caller reports the failure. If the server can't say what came of it either, the next load will.
      if (error instanceof ApiError && error.maybeApplied) this.load(toUserId).catch(() => {});
      throw error;
    } finally {
      entry.value = { ...entry.value, change: undefined };
    }
  }

  private entry(userId: string): Signal<Entry> {
    const entry = this.users.get(userId) ?? signal<Entry>({ time: 0 });
    this.users.set(userId, entry);
    return entry;
  }
}
