/** Small typed arrays, cut from larger buffers. To allocate and collect a buffer costs more than a pass over a thousand numbers. */

/** An array that lives on keeps its whole buffer, which bounds this. */
const BUFFER_BYTES = 2 ** 16;

let buffer = new ArrayBuffer(0);
let used = 0;

export function zeros(length: number): Int32Array {
  const bytes = length * Int32Array.BYTES_PER_ELEMENT;
  if (bytes > BUFFER_BYTES / 4) return new Int32Array(length);
  if (used + bytes > buffer.byteLength) [buffer, used] = [new ArrayBuffer(BUFFER_BYTES), 0];
  used += bytes;
  return new Int32Array(buffer, used - bytes, length);
}
