/**
 * Stops the second click of a double click, which would land on whatever the first one brought up. It is a capturing
 * handler for the element around such buttons.
 */
export function singleClick(event: MouseEvent): void {
  if (event.detail < 2) return;
  event.preventDefault();
  event.stopPropagation();
}
