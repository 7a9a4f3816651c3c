import { useState } from "preact/hooks";
import { useApp } from "./app";
import type { Row, Rows } from "./rows";

/**
 * Whether a row has left its list, and by which of the viewer's acts, if by one. Call `record` once the server has
 * confirmed such an act and the revision has risen: the row then counts as gone without waiting for the list.
 */
export function useOutcome<T>(
  row: Row<unknown>,
  rows: Rows,
): { gone: boolean; outcome?: T; record: (outcome: T) => void } {
  const app = useApp();
  const [own, setOwn] = useState<{ outcome: T; revision: number } | null>(null);
  const gone = row.gone || (own !== null && rows.revision < own.revision);
  // It is back, as after a new report.
  if (own && !gone) setOwn(null);
  return {
    gone,
    outcome: gone ? own?.outcome : undefined,
    record: (outcome) => setOwn({ outcome, revision: app.revision.peek() }),
  };
}
