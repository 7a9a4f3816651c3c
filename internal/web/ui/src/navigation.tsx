import {
  Activity,
  Bookmark,
  Clock,
  Contrast,
  FileText,
  Flame,
  Languages,
  LogIn,
  type LucideIcon,
  PenLine,
  Users,
} from "lucide-preact";
import type { VNode } from "preact";
import { useApp } from "./core/app";
import { link } from "./core/route";
import { SignOut } from "./editor/sign-out";
import { Avatar } from "./parts/images";

/** A sidebar on a desktop; a top bar and a tab bar on a phone. */
export function Navigation(): VNode {
  const app = useApp();
  const { t, viewer } = app;
  const route = app.route.value;
  const here = route.view === "list" ? route.list.replace("drafts", "mine") : route.view;

  const tab = (name: keyof typeof t.lists | "console", Icon: LucideIcon): VNode => (
    <a href={link(name)} aria-current={name === here ? "page" : undefined}>
      <Icon />
      <span>{name === "console" ? t.console : t.lists[name]}</span>
    </a>
  );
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
      <nav>
        {tab("latest", Clock)}
        {tab("hot", Flame)}
        {tab("following", Users)}
        {tab("favorites", Bookmark)}
        {tab("mine", FileText)}
        {app.isAdmin && tab("console", Activity)}
      </nav>
      <a class="button primary write" href={link("write")}>
        <PenLine />
        <span class="wide-only">{t.write}</span>
      </a>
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
                <small>{app.isAdmin ? t.admin : viewer.id}</small>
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
