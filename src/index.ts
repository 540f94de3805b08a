/** Berth's public interface. */
export { BerthError, type ErrorCode } from './api/error.js';
export type { KubeObject } from './api/objects.js';
export type { Manifest, Origin } from './api/manifest.js';
export { parseManifests } from './api/parse.js';
export { decodeProtobuf } from './api/protobuf/decode.js';
export { type EncodeOptions, encodeProtobuf, protobufSize } from './api/protobuf/encode.js';
export type { ProtobufOptions } from './api/protobuf/layout.js';
export { type Conversion, toVersion } from './api/versions.js';
export {
  RESOURCE_TYPES,
  type ResourceType,
  RolloutGroup,
  RolloutResource,
  type RolloutResourceOptions,
  type StatusSource,
  type Validator,
} from './live/rollout-resource.js';
export { type WatchStatusOptions, watchStatus } from './live/status-watch.js';
export { type CheckOptions, checkStatus } from './status/check.js';
export { STATUS_CODES, type StatusCode } from './status/codes.js';
export type { ActionableError } from './status/finding.js';
export type { PodStatus, ResourceStatus, StatusChange, StatusResult } from './status/result.js';
export * as model from './api/model.js';
export { withDefaults } from './api/defaults.js';
export type {
  AllocationResult,
  Deployment,
  Node,
  Pod,
  PodExtendedResourceClaimStatus,
  ResourceClaim,
  StorageClass,
  Types,
  VolumeAttachment,
} from './api/generated/types.js';
