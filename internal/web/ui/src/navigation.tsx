import {
  Activity,
  Bookmark,
  Clock,
  Contrast,
  FileText,
  Flame,
  Languages,
  LayoutGrid,
  LogIn,
  type LucideIcon,
  Menu,
  MessagesSquare,
  PenLine,
  Shield,
  UserCog,
  Users,
} from "lucide-preact";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useApp } from "./core/app";
import { link } from "./core/route";
import { SignOut } from "./editor/sign-out";
import { Bell } from "./notifications/bell";
import { Avatar } from "./parts/images";

const spacesInSidebar = 8;

/** A sidebar on a desktop; a top bar and a tab bar on a phone. */
export function Navigation(): VNode {
  const app = useApp();
  const { t, viewer } = app;
  const route = app.route.value;
  const space = route.view === "list" && route.list === "space" ? app.store.spaces.get(route.subject) : undefined;
  const switchTheme = (): void => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const opposite = system === "dark" ? "light" : "dark";
    app.theme.value = app.theme.value === opposite ? "system" : opposite;
  };

  return (
    <header class="navigation">
      <a class="brand" href={link("latest")}>
        <span class="logo">
          <i class="memory" />
          <i class="redis" />
          <i class="sql" />
        </span>
        tierfeed
      </a>
      <Tabs />
      <a class="button primary write" href={link("write", space && app.mayPostIn(space) ? space.id : "")}>
        <PenLine />
        <span class="wide-only">{t.write}</span>
      </a>
      {viewer && <Bell />}
      <div class="settings">
        <button
          type="button"
          class="button quiet"
          name="language"
          onClick={() => (app.language.value = app.language.value === "en" ? "zh" : "en")}
        >
          <Languages />
          <span class="wide-only">{t.otherLanguage}</span>
        </button>
        <button type="button" class="button quiet icon" name="theme" title={t.switchTheme} onClick={switchTheme}>
          <Contrast />
        </button>
      </div>
      <div class="account">
        {viewer ? (
          <>
            <a class="person" href={link("author", viewer.id)}>
              <Avatar id={viewer.id} name={viewer.nickname} url={viewer.avatar} />
              <span class="wide-only">
                <bdi>{viewer.nickname}</bdi>
                <small>{viewer.role === "user" ? viewer.id : t.roles[viewer.role]}</small>
              </span>
            </a>
            <SignOut userId={viewer.id} />
          </>
        ) : (
          <button type="button" class="button" name="sign-in" onClick={() => app.askToSignIn()}>
            <LogIn />
            {t.signIn}
          </button>
        )}
      </div>
    </header>
  );
}

/** A phone's bar has room for five tabs, and keeps the others in a menu. */
function Tabs(): VNode {
  const app = useApp();
  const { t, viewer, store } = app;
  const route = app.route.value;
  const here = route.view === "list" ? route.list.replace("drafts", "mine") : route.view;
  const spaces = store.spaces.listed.value.slice(0, spacesInSidebar);
  const [menuOpen, setMenuOpen] = useState(false);
  useEffect(() => setMenuOpen(false), [route]);
  useEffect(() => {
    if (!menuOpen) return;
    const close = (event: Event): unknown =>
      (!(event instanceof KeyboardEvent) || event.key === "Escape") && setMenuOpen(false);
    addEventListener("click", close);
    addEventListener("keydown", close);
    return () => {
      removeEventListener("click", close);
      removeEventListener("keydown", close);
    };
  }, [menuOpen]);

  const tab = (name: Parameters<typeof link>[0], label: string, Icon: LucideIcon): VNode => (
    <a href={link(name)} aria-current={name === here ? "page" : name === "spaces" && here === "space"}>
      <Icon />
      <span>{label}</span>
    </a>
  );
  return (
    <nav>
      {tab("latest", t.lists.latest, Clock)}
      {tab("hot", t.lists.hot, Flame)}
      {tab("active", t.lists.active, MessagesSquare)}
      {tab("following", t.lists.following, Users)}
      {(spaces.length > 0 || app.isAdmin) && tab("spaces", t.spaces, LayoutGrid)}
      <div class="space-tabs">
        {spaces.map(({ id, name }) => (
          <a
            key={id}
            href={link("space", id)}
            aria-current={here === "space" && route.view === "list" && route.subject === id && "page"}
          >
            <bdi>{name}</bdi>
          </a>
        ))}
      </div>
      <button type="button" name="menu" aria-expanded={menuOpen} onClick={() => setMenuOpen(!menuOpen)}>
        <Menu />
        <span>{t.moreMenu}</span>
      </button>
      <div class="menu">
        {tab("favorites", t.lists.favorites, Bookmark)}
        {tab("mine", t.lists.mine, FileText)}
        {viewer && tab("people", t.people, UserCog)}
        {app.moderatesAny && tab("moderation", t.moderation, Shield)}
        {app.isAdmin && tab("console", t.console, Activity)}
      </div>
    </nav>
  );
}
