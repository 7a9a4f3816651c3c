import { SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useApp } from "../core/app";
import { Notice } from "../parts/notice";
import { PeopleList } from "./lists";
import { Settings } from "./settings";

/** Who may follow the viewer and read their posts, and the viewer's own data. */
export function People({ path }: { path: string[] }): VNode {
  const { t } = useApp();
  const [name = "requests"] = path;
  if (name === "settings") return <Settings />;
  if (name === "requests" || name === "followers" || name === "blocks") return <PeopleList list={name} />;
  return <Notice icon={SearchX} title={t.missing} hint={t.missingHint} />;
}
