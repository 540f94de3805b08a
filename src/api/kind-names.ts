/** The names by which kubectl knows the modelled kinds. */
import { KINDS } from './generated/kinds.js';
import { groupOf, type KubeObject } from './objects.js';

export function builtInType(text: string): Pick<KubeObject, 'apiVersion' | 'kind'> | undefined {
  const [word = '', ...domain] = text.toLowerCase().split('.');
  for (const [kind, { apiVersion, plural, shortNames }] of Object.entries(KINDS)) {
    const isNamed = [kind.toLowerCase(), plural, ...shortNames].includes(word);
    if (isNamed && (domain.length === 0 || domain.join('.') === groupOf(apiVersion)))
      return { apiVersion, kind };
  }
  return undefined;
}
