/** Claims that belong to a resource as a whole, and are named after it. Each function takes a variable that lists their templates. */
import type { Computed } from '../description.js';

const CLAIM_NAME = "claim.metadata.name + '-' + self.metadata.name";

export const claimsFrom = (templates: string): Computed => `=${templates}.map(claim, {
  'apiVersion': 'v1', 'kind': 'PersistentVolumeClaim', 'metadata': {'name': ${CLAIM_NAME}},
  'spec': claim.spec, 'status': {'phase': 'Pending'}
})`;

export const volumesFor = (templates: string): Computed => `=size(${templates}) == 0 ? {} : {'spec': {
  'volumes': ${templates}.map(claim, {'name': claim.metadata.name, 'persistentVolumeClaim': {'claimName': ${CLAIM_NAME}}})
}}`;
