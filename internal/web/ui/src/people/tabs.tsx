import type { VNode } from "preact";
import { useApp } from "../core/app";
import { link } from "../core/route";
import { peopleText } from "../i18n/people";
import { Tabs } from "../parts/rows";

const tabs = ["requests", "followers", "blocks", "settings"] as const;

export function PeopleTabs({ here }: { here: (typeof tabs)[number] }): VNode {
  const text = peopleText(useApp());
  return <Tabs tabs={tabs.map((tab) => [link("people", tab), text.tabs[tab]])} here={link("people", here)} />;
}
