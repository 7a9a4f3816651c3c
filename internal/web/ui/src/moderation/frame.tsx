import type { ComponentChildren, VNode } from "preact";
import { useApp } from "../core/app";
import { link } from "../core/route";
import { type Rows, useKeptCurrent } from "../core/rows";
import { deskText } from "../i18n/desk";
import { RowList, RowsHeading, Tabs } from "../parts/rows";

const forSpaces = ["cases", "closed", "takedowns"] as const;
const forSite = [...forSpaces, "suspended", "audit"] as const;
type Tab = (typeof forSite)[number];

const addressOf = (tab: Tab): string => link("moderation", tab === "cases" ? "" : tab);

interface DeskListProps {
  tab: Tab;
  rows: Rows;
  note?: string;
  children: ComponentChildren;
}

/** One of the desk's lists, under its heading and tabs. */
export function DeskList({ tab, rows, note, children }: DeskListProps): VNode {
  const app = useApp();
  const text = deskText(app);
  useKeptCurrent(rows);
  const tabs = app.isModerator ? forSite : forSpaces;
  return (
    <div class="column desk">
      <RowsHeading title={text.title} note={note} of={rows} />
      <Tabs tabs={tabs.map((name) => [addressOf(name), text.tabs[name]])} here={addressOf(tab)} />
      <RowList of={rows} empty={text.empty[tab]}>
        {children}
      </RowList>
    </div>
  );
}

/** A user's history for a moderator of the site, and their page for a space's. */
export function useUserLink(): (userId: string) => string {
  const { isModerator } = useApp();
  return (userId) => (isModerator ? link("moderation", "users", userId) : link("author", userId));
}
