/** The CEL and RE2 libraries, loaded on first use: most plans need neither. */
import { createRequire } from 'node:module';

type Cel = typeof import('@marcbachmann/cel-js');
type Re2 = typeof import('re2js');

const require = createRequire(import.meta.url);
let loadedCel: Cel | undefined;
let loadedRe2: Re2 | undefined;

export function cel(): Cel {
  return (loadedCel ??= require('@marcbachmann/cel-js') as Cel);
}

export function re2(): Re2 {
  return (loadedRe2 ??= require('re2js') as Re2);
}

/** Ends an evaluation. The library adds the position. */
export function fail(message: string): never {
  throw new (cel().EvaluationError)(message);
}
