/** Keeps text that came from a cluster or a file from steering the terminal. */

const CONTROLS = /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;

/** Spells out control and direction characters. Line breaks and tabs stay. */
export function printable(text: string): string {
  return text.replace(CONTROLS, (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export function oneLine(text: string): string {
  return printable(text).replace(/[\n\t]+/g, ' ');
}
