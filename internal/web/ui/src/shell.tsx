import { SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useApp } from "./core/app";
import { useLoad } from "./core/hooks";
import type { Route } from "./core/route";
import { Navigation } from "./navigation";
import { lazy } from "./parts/lazy";
import { Banner, Notice, SignInNotice } from "./parts/notice";
import { SignIn, SignInByLink } from "./parts/sign-in";
import { List } from "./reader/list";
import { PostPage } from "./reader/post";

const Editor = lazy(async () => (await import("./editor/editor")).Editor);
const ProfileEditor = lazy(async () => (await import("./editor/profile")).ProfileEditor);
const Directory = lazy(async () => (await import("./spaces/directory")).Directory);
const Notifications = lazy(async () => (await import("./notifications/list")).Notifications);
const People = lazy(async () => (await import("./people/people")).People);
const Desk = lazy(async () => (await import("./moderation/desk")).Desk);
const Console = lazy(async () => (await import("./console/console")).Console);

export function Shell(): VNode {
  const app = useApp();
  const main = useRef<HTMLElement>(null);
  const visit = app.visits.current.value;
  const before = useRef(visit);
  useLayoutEffect(() => {
    if (before.current === visit) return;
    before.current = visit;
    // A view that had its content at once has already found its place and focus.
    if (!app.visits.hasContent) scrollTo(0, 0);
    if (!main.current?.contains(document.activeElement)) main.current?.focus({ preventScroll: true });
  }, [visit]);
  return (
    <div class="shell">
      <button type="button" class="skip button primary" onClick={() => main.current?.focus()}>
        {app.t.skip}
      </button>
      <SiteLoader key={app.session.token.value} />
      <Navigation />
      <main ref={main} tabIndex={-1}>
        <Views />
      </main>
      {app.signingIn.value && <SignIn />}
      <div class="messages">
        <Toast />
        <Banner />
      </div>
    </div>
  );
}

/** Reads what every view needs of the site. A failure is retried in silence, since the view tells of an outage. */
function SiteLoader(): null {
  const { session, store } = useApp();
  useLoad(() => store.spaces.load(), store.made.space.value);
  useLoad(() => store.reactions.loadGroups());
  useLoad(() => session.loadRole());
  return null;
}

/** The present view, made anew for each history entry and viewer. What outlives it is in the store and the visits. */
function Views(): VNode {
  const { linkToken, session, visits } = useApp();
  const { key, route } = visits.current.value;
  if (linkToken.value) return <SignInByLink key={linkToken.value} token={linkToken.value} />;
  return <View key={`${key} ${session.token.value}`} route={route} />;
}

function View({ route }: { route: Route }): VNode {
  const { t, viewer, isAdmin } = useApp();
  switch (route.view) {
    case "list":
      return <List route={route} />;
    case "post":
      return <PostPage id={route.id} commentId={route.commentId} />;
    case "write":
      return viewer ? <Editor space={route.space} /> : <SignInNotice />;
    case "edit":
      return viewer ? <Editor id={route.id} /> : <SignInNotice />;
    case "profile":
      return viewer ? <ProfileEditor /> : <SignInNotice />;
    case "spaces":
      return <Directory />;
    case "notifications":
      return viewer ? <Notifications /> : <SignInNotice />;
    case "people":
      return viewer ? <People path={route.path} /> : <SignInNotice />;
    case "moderation":
      return viewer ? <Desk path={route.path} /> : <SignInNotice />;
    case "console":
      return isAdmin ? <Console /> : <SignInNotice title={t.adminNeeded} hint={t.adminHint} />;
    case "missing":
      return <Notice icon={SearchX} title={t.missing} hint={t.missingHint} />;
  }
}

function Toast(): VNode {
  const { toast } = useApp();
  const message = toast.value;
  useLayoutEffect(() => {
    if (!message) return;
    const timer = setTimeout(() => (toast.value = null), message.failed ? 8000 : 3000);
    return () => clearTimeout(timer);
  }, [message, toast]);
  return <output>{message && <span class={message.failed ? "toast failed" : "toast"}>{message.text}</span>}</output>;
}
