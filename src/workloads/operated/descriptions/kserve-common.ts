/** What KServe does alike for all its kinds. */
export const KSERVE_VERSION = 'KServe 0.20.0';

export const annotation = (name: string): string => `self.metadata.?annotations['serving.kserve.io/${name}']`;
export const IS_STOPPED = `=${annotation('stop')}.orValue('') == 'true'`;

/** Given an expression for a list of URIs. A model in a claim is mounted, and not downloaded. */
export const modelClaimsIn = (uris: string): string => `${uris}.filter(uri, uri.startsWith('pvc://'))
  .map(uri, uri.split('/')[2]).distinct().transformList(index, claim, {
    'name': 'kserve-pvc-source' + (index > 0 ? '-' + string(index) : ''), 'persistentVolumeClaim': {'claimName': claim}
  })`;
