import type { VNode } from "preact";
import { useApp } from "../core/app";
import type { Stats } from "../core/types";

const rows = 10;
/** A hot page heats the profile of each of its authors, and those would fill the table. */
const rowsOfAKind = 3;

/** The collection that a key belongs to, which stands before its first colon. */
function kindOf(key: string): string {
  return /(\w+):/.exec(key)?.[1] ?? "";
}

export function HotKeys({ keys }: { keys: Stats["hotKeys"] }): VNode {
  const { t, format } = useApp();
  const byKind = Map.groupBy(keys, ({ key }) => kindOf(key));
  const shown = [...byKind.values()].flatMap((same) => same.slice(0, rowsOfAKind)).sort((a, b) => b.hits - a.hits);
  return (
    <section class="panel hot-keys">
      <h2>
        {t.hotKeys} <small>{t.hotKeysHint}</small>
      </h2>
      {keys.length === 0 ? (
        <p class="end">{t.noHotKeys}</p>
      ) : (
        <>
          <table>
            <thead>
              <tr>
                <th>{t.key}</th>
                <th>{t.hits}</th>
                <th>{t.level}</th>
                <th>TTL</th>
              </tr>
            </thead>
            <tbody>
              {shown.slice(0, rows).map(({ key, hits, level, ttlSeconds }) => (
                <tr key={key}>
                  <td title={key}>
                    {t.keyKinds[kindOf(key)]} <code>{key}</code>
                  </td>
                  <td>{format.count(hits)}</td>
                  <td>
                    <span class={`badge level-${level}`}>{level}</span>
                  </td>
                  <td>{format.count(ttlSeconds)} s</td>
                </tr>
              ))}
            </tbody>
          </table>
          <small>{t.hotKeysNote(rowsOfAKind)}</small>
        </>
      )}
    </section>
  );
}
