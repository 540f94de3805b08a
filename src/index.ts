/** Berth's public interface. */
export { BerthError, type ErrorCode } from './api/error.js';
export type { KubeObject } from './api/objects.js';
export type { Manifest, Origin } from './api/manifest.js';
export { parseManifests } from './api/parse.js';
export { decodeProtobuf } from './api/protobuf/decode.js';
export { type EncodeOptions, encodeProtobuf, protobufSize } from './api/protobuf/encode.js';
export type { ProtobufOptions } from './api/protobuf/layout.js';
export { type Conversion, toVersion } from './api/versions.js';
