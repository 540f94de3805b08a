/** Functions by their CEL signature. The library checks a call's arguments against it. */
export type FunctionTable = Readonly<Record<string, (...args: never[]) => unknown>>;
