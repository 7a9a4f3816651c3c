import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useApp } from "../core/app";
import { useLoad } from "../core/hooks";
import { Pending } from "../parts/notice";

/** Rendered Markdown. The renderer is larger than the rest of the page, so it is fetched at first use. */
export function Prose({ markdown }: { markdown: string }): VNode {
  const { t } = useApp();
  const target = useRef<HTMLDivElement>(null);
  const code = useLoad(() => import("./markdown"));
  const render = code.value?.renderMarkdown;
  useLayoutEffect(() => {
    if (render) target.current?.replaceChildren(render(markdown, t.outsideImage));
  }, [render, markdown, t]);
  return render ? <div ref={target} class="prose" dir="auto" /> : <Pending of={code} />;
}
