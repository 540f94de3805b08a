/** Claims that belong to a resource as a whole, and are named after it. Each function takes a variable that lists their templates. */
import type { Computed } from '../description.js';
import { withVolumes } from './layers.js';

const USUAL_NAME = "claim.metadata.name + '-' + self.metadata.name";

/** `name` is an expression over `claim`, the template. */
export const claimsFrom = (templates: string, name = USUAL_NAME): Computed => `=${templates}.map(claim, {
  'apiVersion': 'v1', 'kind': 'PersistentVolumeClaim', 'metadata': {'name': ${name}},
  'spec': claim.spec, 'status': {'phase': 'Pending'}
})`;

export const volumesFor = (templates: string, name = USUAL_NAME): Computed =>
  withVolumes(
    `${templates}.map(claim, {'name': claim.metadata.name, 'persistentVolumeClaim': {'claimName': ${name}}})`,
  );
