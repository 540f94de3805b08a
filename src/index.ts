/** Berth's public interface. */
export { BerthError, type ErrorCode } from './api/error.js';
export type { KubeObject } from './api/objects.js';
