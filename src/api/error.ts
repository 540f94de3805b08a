/** The one error that Berth raises on purpose. Its message is written for the user. */

export type ErrorCode = 'usage' | 'invalid-input' | 'limit-exceeded' | 'unreachable' | 'forbidden';

export class BerthError extends Error {
  override readonly name = 'BerthError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
