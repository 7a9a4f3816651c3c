import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useApp } from "../core/app";
import { useLoad } from "../core/hooks";
import { threadText } from "../i18n/thread";
import type { Person } from "./mentions";

const mostOffered = 6;

interface Picker {
  list: VNode | false;
  /** The text box's keys, with which it steers the list. */
  onKeyDown: (event: KeyboardEvent) => void;
}

/** Offers the people in the thread, and those whom the viewer follows, whose name or id holds what has been typed. */
export function useMentionPicker(
  typed: string | undefined,
  inThread: () => Person[],
  onClose: (picked?: Person) => void,
): Picker {
  const app = useApp();
  const { api, viewer } = app;
  const [position, setPosition] = useState({ typed, index: 0 });
  const open = typed !== undefined;
  const followed = useLoad(
    async () => (open && viewer ? api.get("relation/following", { query: { userId: viewer.id, limit: 100 } }) : []),
    open,
  );
  const people = open ? new Map([...inThread(), ...(followed.value ?? [])].map((person) => [person.id, person])) : [];
  const offered = [...people.values()]
    .filter(
      ({ id, nickname }) => id !== viewer?.id && `${nickname} ${id}`.toLowerCase().includes(`${typed}`.toLowerCase()),
    )
    .slice(0, mostOffered);
  const index = position.typed === typed ? position.index : 0;

  const onKeyDown = (event: KeyboardEvent): void => {
    if (offered.length === 0 || event.isComposing) return;
    const step = { ArrowDown: 1, ArrowUp: offered.length - 1 }[event.key];
    if (step !== undefined) setPosition({ typed, index: (index + step) % offered.length });
    else if (event.key === "Enter" || event.key === "Tab") onClose(offered[index]);
    else if (event.key === "Escape") onClose();
    else return;
    event.preventDefault();
  };
  const list = offered.length > 0 && (
    <div class="mentions" role="listbox" aria-label={threadText(app).mention}>
      {offered.map((person, at) => (
        <button
          key={person.id}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={at === index}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => onClose(person)}
        >
          <bdi>{person.nickname}</bdi>
          {person.id !== person.nickname && <small>{person.id}</small>}
        </button>
      ))}
    </div>
  );
  return { list, onKeyDown };
}
