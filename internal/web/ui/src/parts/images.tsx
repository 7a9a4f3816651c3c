import { ExternalLink } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { ownUrl } from "../core/api";
import { useApp } from "../core/app";

interface ImageProps {
  url: string | null;
  class?: string;
  fallback?: VNode;
}

/** An image from this server. One from another site is never fetched; it and a broken one show the fallback. */
export function OwnImage({ url, class: className, fallback }: ImageProps): VNode | null {
  const [broken, setBroken] = useState<string | null>(null);
  const source = url && ownUrl(url);
  if (!source || source === broken) return fallback ?? null;
  return (
    <img class={className} loading="lazy" decoding="async" src={source} alt="" onError={() => setBroken(source)} />
  );
}

/** An image, or a link to it where it can't be shown. */
export function ImageOrLink({ url }: { url: string }): VNode | null {
  const { t } = useApp();
  const address = URL.parse(url, location.href);
  if (!address?.protocol.startsWith("http")) return null;
  const outside = (
    <a class="outside-image" href={address.href} target="_blank" rel="noopener noreferrer nofollow">
      {t.outsideImage(address.host)}
      <ExternalLink />
    </a>
  );
  return <OwnImage url={url} fallback={outside} />;
}

export function Avatar({ id, name, url }: { id: string; name: string; url: string | null }): VNode {
  const hue = [...id].reduce((sum, letter) => (sum * 31 + (letter.codePointAt(0) ?? 0) * 47) % 360, 0);
  const initial = (
    <span class="avatar" style={{ "--hue": hue }} aria-hidden="true">
      {[...name.trim()][0]?.toUpperCase()}
    </span>
  );
  return <OwnImage url={url} class="avatar" fallback={initial} />;
}
