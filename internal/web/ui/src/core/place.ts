/** Where a reader is in a view. */
export interface Place {
  top: number;
  /** Cards in and below the window, by which a list that has changed finds its place again. None at a list's top. */
  cards: { id: string; top: number }[];
  /** How many cards are above the window. */
  depth: number;
  /** The card that has the focus. */
  focus?: string;
}

/** A card is a row of any list, not only of posts. */
const anyCard = ".page > [data-id]";
const cardsNoted = 10;
/** How many posts may have come in above a place before the search for it ends. */
const greatestShift = 200;

const topOf = (element: Element): number => element.getBoundingClientRect().top;
const inOrBelowView = (element: Element): boolean => element.getBoundingClientRect().bottom > 0;
const cardOf = (id: string): HTMLElement | null => document.querySelector(`.page > [data-id="${CSS.escape(id)}"]`);

export function measurePlace(): Place {
  const all = [...document.querySelectorAll<HTMLElement>(anyCard)];
  // Measuring a card lays its whole page out, so the pages above the window are passed over.
  const page = [...document.querySelectorAll(".page")].find(inOrBelowView);
  const depth = all.findIndex((card) => card.parentElement === page && inOrBelowView(card));
  const cards = depth > 0 ? all.slice(depth, depth + cardsNoted) : [];
  return {
    top: scrollY,
    cards: cards.map((card) => ({ id: card.dataset.id ?? "", top: topOf(card) })),
    depth: Math.max(depth, 0),
    focus: document.activeElement?.closest<HTMLElement>(anyCard)?.dataset.id,
  };
}

/** Whether a list of these posts is long enough to fill the window at the place. */
export function reaches(place: Place | undefined, posts: { id: string }[]): boolean {
  if (!place?.cards.length) return true;
  const found = posts.findIndex((post) => place.cards.some((card) => card.id === post.id));
  return posts.length > (found < 0 ? place.depth + greatestShift : found + cardsNoted);
}

/** Goes to a place, and gives a function that stops holding it. */
export function restorePlace(place: Place | undefined): () => void {
  const scroll = (): void => {
    for (const { id, top } of place?.cards ?? []) {
      const card = cardOf(id);
      if (!card) continue;
      scrollBy(0, topOf(card) - top);
      return;
    }
    scrollTo(0, place?.top ?? 0);
  };
  scroll();
  if (place?.focus && !document.activeElement?.closest(`${anyCard}, dialog`)) {
    cardOf(place.focus)?.querySelector<HTMLElement>("h2 a")?.focus({ preventScroll: true });
  }
  if (!place?.cards.length) return () => {};

  // The pages around the window get their real heights over the next frames, and Safari doesn't make up for that.
  let frames = 3;
  const hold = (): void => {
    scroll();
    if (--frames > 0) frame = requestAnimationFrame(hold);
  };
  let frame = requestAnimationFrame(hold);
  return () => cancelAnimationFrame(frame);
}
