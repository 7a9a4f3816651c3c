import { computed } from "@preact/signals";
import { Api } from "./api";
import { hasStatus } from "./failure";
import { Store } from "./store";
import { shared } from "./stored";
import type { Profile } from "./types";

export interface Viewer extends Pick<Profile, "id" | "nickname" | "avatar"> {
  token: string;
  /** Only decides what to show: the server checks the role of every request. */
  role: "user" | "moderator" | "admin" | "service";
}

/** Which claim holds the role is the server's setting, so the server is asked. */
async function isAdmin(api: Api): Promise<boolean> {
  try {
    await api.get("admin/stats");
    return true;
  } catch (error) {
    if (hasStatus(error, 403)) return false;
    throw error;
  }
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
    const [{ id, nickname, avatar }, admin] = await Promise.all([api.get("auth/me"), isAdmin(api)]);
    const viewer: Viewer = { id, nickname, avatar, token, role: admin ? "admin" : "user" };
    this.viewer.value = viewer;
    return viewer;
  }

  signOut(): void {
    this.viewer.value = null;
  }
}
