/** Identifiers that look random but follow from their seed, so that the same input gives the same output. */

export function uuidFrom(seed: string): string {
  // Loaded here because few plans get this far, and the module slows every start.
  const hex = process.getBuiltinModule('node:crypto').createHash('sha256').update(seed).digest('hex');
  return `${hex.slice(0, 8)}-${hex.slice(8, 12)}-8${hex.slice(13, 16)}-8${hex.slice(17, 20)}-${hex.slice(20, 32)}`;
}
