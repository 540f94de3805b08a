/** The scheduler's log: one JSON object a line, on standard error. */
import pino, { type Logger } from 'pino';

export function createLog(level: string): Logger {
  const formatters = { level: (label: string) => ({ level: label }) };
  return pino({ level, formatters, base: null, timestamp: pino.stdTimeFunctions.isoTime }, process.stderr);
}
