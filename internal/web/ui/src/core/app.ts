import { computed, effect, signal } from "@preact/signals";
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { Writing } from "../editor/writing";
import { en, type Text } from "../i18n/en";
import { explain } from "../i18n/errors";
import { Format } from "../i18n/format";
import { zh } from "../i18n/zh";
import { CommentDrafts } from "../thread/drafts";
import type { Api } from "./api";
import { hasStatus } from "./failure";
import type { Loaded } from "./hooks";
import { splitToken } from "./route";
import { Session, type Viewer } from "./session";
import type { Choice, Store } from "./store";
import { stored } from "./stored";
import type { Space } from "./types";
import { Visits } from "./visits";

/** Work that waits for a sign-in. If a user's token was refused, it is for that user alone. */
interface Waiting {
  work: () => unknown;
  userId?: string;
}

/** The state that the whole page shares. Its getters read signals, so a component that uses one follows it. */
export class App {
  readonly language = stored<"en" | "zh">("language", navigator.language.startsWith("zh") ? "zh" : "en");
  readonly theme = stored<"system" | "light" | "dark">("theme", "system");
  /** The token of a sign-in link, until the server has accepted or refused it. */
  readonly linkToken = stored<string | null>("link", null, "sessionStorage");
  readonly visits = new Visits();
  readonly route = computed(() => this.visits.current.value.route);
  readonly toast = signal<{ text: string; failed: boolean } | null>(null);
  /** The loads whose failure the banner shows. */
  readonly failedLoads = signal<Loaded<unknown>[]>([]);
  /** Set while the sign-in dialog is open, with what is to be done after it. */
  readonly signingIn = signal<{ waiting: Waiting[] } | null>(null);
  /** Rises when this viewer may have changed a post or their profile, so that a kept list is read again. */
  readonly revision = signal(0);
  readonly session = new Session(() => this.tell(this.t.expired, true));
  readonly writing = new Writing(this);
  readonly commentDrafts = new CommentDrafts();

  private readonly formats = computed(() => new Format(this.t.locale));

  get t(): Text {
    return this.language.value === "zh" ? zh : en;
  }

  get format(): Format {
    return this.formats.value;
  }

  get api(): Api {
    return this.session.api.value;
  }

  get viewer(): Viewer | null {
    return this.session.viewer.value;
  }

  get store(): Store {
    return this.session.store.value;
  }

  get isAdmin(): boolean {
    return this.viewer?.role === "admin" || this.viewer?.role === "service";
  }

  /** Whether the viewer moderates the whole site. */
  get isModerator(): boolean {
    return this.isAdmin || this.viewer?.role === "moderator";
  }

  /** Whether the viewer moderates the site, or at least one space. */
  get moderatesAny(): boolean {
    return this.isModerator || this.store.spaces.moderated.value.length > 0;
  }

  /** Whether the viewer moderates the posts of this space, or those in none. */
  moderates(space: string | null): boolean {
    return this.isModerator || (space !== null && this.store.spaces.moderated.value.includes(space));
  }

  mayPostIn({ write, myRole }: Space): boolean {
    return write === "anyone" || this.isModerator || myRole === "moderator" || (write === "members" && myRole !== null);
  }

  /** Has the spaces and the lists read again, after the viewer may have changed a space or its members. */
  spacesChanged(): void {
    this.store.made.space.value++;
    this.revision.value++;
  }

  /** Of a feature's words in each language, those in the page's. */
  words<T>(languages: { en: T; zh: T }): T {
    return languages[this.language.value];
  }

  start(): void {
    effect(() => {
      document.documentElement.lang = this.t.locale;
      document.documentElement.dataset.theme = this.theme.value;
    });
    history.scrollRestoration = "manual";
    addEventListener("popstate", () => this.followAddress());
    addEventListener("hashchange", () => this.followAddress());
    // A phone may drop a hidden tab with no further event.
    document.addEventListener("visibilitychange", () => this.visits.remember());
    addEventListener("pagehide", () => this.visits.remember());
    this.followAddress();
    this.session.token.subscribe(() => this.changeViewer());
  }

  async signIn(token: string): Promise<void> {
    const { nickname } = await this.session.signIn(token);
    this.tell(this.t.signedInAs(nickname));
  }

  tell(text: string, failed = false): void {
    this.toast.value = { text, failed };
  }

  explain(error: unknown): string {
    return explain(error, this.language.value, this.format);
  }

  askToSignIn(...waiting: Waiting[]): void {
    this.signingIn.value = { waiting: [...(this.signingIn.value?.waiting ?? []), ...waiting] };
  }

  /**
   * Does something that needs a viewer, and shows a failure. Without one, or if their token is refused, it waits for a
   * sign-in, so it must take the API from this object when it runs.
   */
  async act(work: () => unknown): Promise<void> {
    const userId = this.viewer?.id;
    if (userId === undefined) return this.askToSignIn({ work });
    try {
      await work();
    } catch (error) {
      if (hasStatus(error, 401) && !this.viewer) this.askToSignIn({ work, userId });
      else this.tell(this.explain(error), true);
    }
  }

  choose(choice: Choice): Promise<void> {
    return this.act(() => this.store.choose(choice));
  }

  /** Runs before the views are made anew for the next viewer, who may have signed in from another tab. */
  private changeViewer(): void {
    this.visits.remember();
    // The editor of a new post may have changed the address without a new view.
    this.visits.follow();
    const { viewer } = this;
    if (!viewer) return;
    this.commentDrafts.adopt(viewer.id);
    const waiting = this.signingIn.value?.waiting ?? [];
    this.signingIn.value = null;
    for (const choice of this.store.pending) this.choose(choice);
    for (const { work, userId = viewer.id } of waiting) {
      if (userId === viewer.id) this.act(work);
    }
  }

  private followAddress(): void {
    const { token, rest } = splitToken(location.hash);
    if (token !== null) {
      // The token must stay neither in the address bar nor in the tab's history.
      history.replaceState(null, "", rest);
      this.linkToken.value = token || null;
    }
    this.visits.follow();
  }
}

export const AppContext = createContext<App | null>(null);

export function useApp(): App {
  const app = useContext(AppContext);
  if (!app) throw new Error("useApp needs an AppContext");
  return app;
}
