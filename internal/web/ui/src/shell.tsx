import { SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useApp } from "./core/app";
import { loadCode } from "./core/failure";
import { useLoad } from "./core/hooks";
import type { Route } from "./core/route";
import { Editor } from "./editor/editor";
import { ProfileEditor } from "./editor/profile";
import { Navigation } from "./navigation";
import { Banner, Notice, Pending, SignInNotice } from "./parts/notice";
import { SignIn, SignInByLink } from "./parts/sign-in";
import { List } from "./reader/list";
import { PostPage } from "./reader/post";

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
      return <PostPage id={route.id} />;
    case "write":
      return viewer ? <Editor key="new" /> : <SignInNotice />;
    case "edit":
      return viewer ? <Editor key={route.id} id={route.id} /> : <SignInNotice />;
    case "profile":
      return viewer ? <ProfileEditor /> : <SignInNotice />;
    case "console":
      return isAdmin ? <LazyConsole /> : <SignInNotice title={t.adminNeeded} hint={t.adminHint} />;
    default:
      return <Notice icon={SearchX} title={t.missing} hint={t.missingHint} />;
  }
}

function LazyConsole(): VNode {
  const code = useLoad(() => loadCode(import("./console/console")));
  return code.value ? <code.value.Console /> : <Pending of={code} />;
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
