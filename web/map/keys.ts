/** Where a key moves the map's selection. */

/** `options` are in reading order, and `current` is among them or absent. */
export function destinationOf(
  key: string,
  options: readonly HTMLElement[],
  current: HTMLElement | null,
): HTMLElement | undefined {
  const index = current ? options.indexOf(current) : -1;
  switch (key) {
    case 'Home':
      return options[0];
    case 'End':
      return options.at(-1);
    case 'ArrowRight':
      return options[index + 1] ?? options.at(-1);
    case 'ArrowLeft':
      return options[Math.max(index - 1, 0)];
    case 'ArrowDown':
      return current ? inNextRow(current, options.slice(index + 1)) : options[0];
    case 'ArrowUp':
      return current ? inNextRow(current, options.slice(0, index).reverse()) : options[0];
    case 'PageDown':
      return options.slice(index + 1).find(startsPool) ?? options.at(-1);
    case 'PageUp':
      return options.slice(0, Math.max(index, 0)).findLast(startsPool) ?? options[0];
    default:
      return undefined;
  }
}

function startsPool(option: HTMLElement): boolean {
  return option.previousElementSibling === null;
}

/** The layout wraps with the window, so rows are known only by measuring. */
function inNextRow(current: HTMLElement, onward: readonly HTMLElement[]): HTMLElement {
  const sharesRow = (a: HTMLElement, b: HTMLElement): boolean =>
    a.parentElement === b.parentElement && a.offsetTop === b.offsetTop;
  const first = onward.find((option) => !sharesRow(option, current));
  if (!first) return current;
  const columnOf = (option: HTMLElement): number => option.offsetLeft - option.parentElement!.offsetLeft;
  const distance = (option: HTMLElement): number => Math.abs(columnOf(option) - columnOf(current));
  return onward
    .filter((option) => sharesRow(option, first))
    .reduce((nearest, option) => (distance(option) < distance(nearest) ? option : nearest));
}
