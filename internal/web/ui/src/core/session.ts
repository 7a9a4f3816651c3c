import { computed } from "@preact/signals";
import type { Role } from "@tierfeed/client";
import { Api } from "./api";
import { Store } from "./store";
import { shared } from "./stored";
import type { Profile } from "./types";

export interface Viewer extends Pick<Profile, "id" | "nickname" | "avatar"> {
  token: string;
  /** Only decides what to show: the server checks the role of every request. */
  role: Role;
}

/** Who is signed in, in all of this browser's tabs, and the site as they see it. */
export class Session {
  readonly viewer = shared<Viewer | null>("viewer", null);
  readonly token = computed(() => this.viewer.value?.token ?? null);

  readonly api = computed(() => {
    const token = this.token.value;
    return new Api(token, () => {
      if (token === null || token !== this.token.value) return;
      this.signOut();
      this.onExpired();
    });
  });

  readonly store = computed(() => new Store(this.api.value, this.viewer.peek()?.id));

  constructor(private readonly onExpired: () => void) {}

  /** A token that the server refuses throws, and leaves the present viewer signed in. */
  async signIn(token: string): Promise<Viewer> {
    const api = new Api(encodeURI(token));
    const { id, nickname, avatar, role } = await api.get("auth/me");
    const viewer = { id, nickname, avatar, token, role };
    this.viewer.value = viewer;
    return viewer;
  }

  /** Reads the role again, which the server's settings decide as well as the token. */
  async loadRole(): Promise<void> {
    const token = this.token.value;
    if (token === null) return;
    const { role } = await this.api.value.get("auth/me");
    const viewer = this.viewer.value;
    if (viewer?.token === token && viewer.role !== role) this.viewer.value = { ...viewer, role };
  }

  signOut(): void {
    this.viewer.value = null;
  }
}
