/** A throwaway certificate authority, made with openssl. */
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';

export const hasOpenssl = spawnSync('openssl', ['version']).status === 0;

/** File names. */
export interface Identity {
  readonly cert: string;
  readonly key: string;
}

/** Good for 127.0.0.1. Without an issuer it signs itself, and can sign others. */
export function issue(folder: string, name: string, issuer?: Identity): Identity {
  const [cert, key] = [join(folder, `${name}.crt`), join(folder, `${name}.key`)];
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2'.split(' ');
  const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1,DNS:localhost'];
  const signer = issuer ? ['-CA', issuer.cert, '-CAkey', issuer.key] : [];
  execFileSync('openssl', [...request, ...subject, ...signer, '-out', cert, '-keyout', key], {
    stdio: 'pipe',
  });
  return { cert, key };
}
