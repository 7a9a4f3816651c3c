import { SearchX } from "lucide-preact";
import type { VNode } from "preact";
import { useApp } from "../core/app";
import { Notice } from "../parts/notice";
import { AuditLog } from "./audit";
import { Cases, Takedowns } from "./cases";
import { ClosedReports } from "./reports";
import { SuspendedUsers, UserPage } from "./users";

/** The moderators' screens. A space's moderator has those about posts and comments, and none about users. */
export function Desk({ path }: { path: string[] }): VNode {
  const { t, isModerator } = useApp();
  const [name = "", userId] = path;
  if (name === "") return <Cases />;
  if (name === "closed") return <ClosedReports />;
  if (name === "takedowns") return <Takedowns />;
  if (isModerator && name === "suspended") return <SuspendedUsers />;
  if (isModerator && name === "audit") return <AuditLog />;
  if (isModerator && name === "users" && userId) return <UserPage id={userId} />;
  return <Notice icon={SearchX} title={t.missing} hint={t.missingHint} />;
}
