import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useApp } from "../core/app";
import { loadCode } from "../core/failure";
import { type Loaded, useLoad } from "../core/hooks";
import { Pending } from "../parts/notice";

export type Renderer = Loaded<typeof import("./markdown")>;

interface ProseProps {
  markdown: string;
  /** The post's imageQuery, without which the images of a post that not everyone may see don't load. */
  imageQuery?: string;
  onBrokenImage?: () => void;
}

/** The renderer is larger than the rest of the page, so it is fetched at first use. */
export function useRenderer(): Renderer {
  return useLoad(() => loadCode(import("./markdown")));
}

/** Rendered Markdown. */
export function Prose(props: ProseProps): VNode {
  return <ProseBy renderer={useRenderer()} {...props} />;
}

/** Prose for a view that fetches the renderer beside the text. */
export function ProseBy({ renderer, markdown, imageQuery, onBrokenImage }: ProseProps & { renderer: Renderer }): VNode {
  const { t } = useApp();
  const target = useRef<HTMLDivElement>(null);
  const render = renderer.value?.renderMarkdown;
  useLayoutEffect(() => {
    if (render) target.current?.replaceChildren(render(markdown, t.outsideImage, imageQuery));
  }, [render, markdown, t, imageQuery]);
  if (!render) return <Pending of={renderer} />;
  return <div ref={target} class="prose" dir="auto" onErrorCapture={onBrokenImage} />;
}
