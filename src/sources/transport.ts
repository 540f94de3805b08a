/** The way to a cluster: its address, its TLS settings, and any proxy. */
import { BlockList, isIP } from 'node:net';
import { Agent, type Dispatcher, EnvHttpProxyAgent, ProxyAgent } from 'undici';
import { BerthError } from '../api/error.js';
import type { Credential } from './credentials.js';
import { type ClusterEntry, readPem } from './kubeconfig.js';

export function serverUrl({ server }: ClusterEntry): URL {
  const address = server.includes('://') ? server : `https://${server}`;
  if (/^https?:/i.test(address) && URL.canParse(address)) return new URL(address);
  throw new BerthError('invalid-input', `kubeconfig: the server "${server}" is not an HTTP or HTTPS address`);
}

const LOOPBACK = '127.0.0.0/8,::1/128';

/** `list` is separated by commas. What is not a CIDR range is passed over. */
function isInRanges({ hostname }: URL, list: string): boolean {
  const host = hostname.replace(/^\[|\]$/g, '');
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const ranges = new BlockList();
  for (const range of list.split(',')) {
    const [, address = '', bits] = /^(.+)\/(\d+)$/.exec(range.trim()) ?? [];
    const valid = isIP(address) && Number(bits) <= (isIP(address) === 6 ? 128 : 32);
    if (valid) ranges.addSubnet(address, Number(bits), familyOf(address));
  }
  return ranges.check(host, familyOf(host));
}

export function isLoopback(url: URL): boolean {
  return url.hostname === 'localhost' || isInRanges(url, LOOPBACK);
}

/** What kubectl exempts from HTTPS_PROXY and undici doesn't: loopback, and the CIDR ranges in NO_PROXY. */
export function bypassesProxy(url: URL, noProxy: string): boolean {
  return isLoopback(url) || isInRanges(url, noProxy);
}

export function openTransport(cluster: ClusterEntry, { cert, key }: Credential): Dispatcher {
  const tls = {
    ca: readPem(cluster['certificate-authority-data'], cluster['certificate-authority']),
    rejectUnauthorized: cluster['insecure-skip-tls-verify'] !== true,
    servername: cluster['tls-server-name'],
    cert,
    key,
  };
  if (tls.ca && !tls.rejectUnauthorized) {
    throw new BerthError(
      'invalid-input',
      'kubeconfig: a cluster has both a certificate authority and insecure-skip-tls-verify',
    );
  }
  // The API server keeps an idle connection for 90 seconds. A new one costs both sides a handshake.
  const pool = { keepAliveTimeout: 60_000 };
  if (cluster['proxy-url']) return new ProxyAgent({ ...pool, uri: cluster['proxy-url'], requestTls: tls });
  return bypassesProxy(serverUrl(cluster), process.env.NO_PROXY ?? process.env.no_proxy ?? '')
    ? new Agent({ ...pool, connect: tls })
    : new EnvHttpProxyAgent({ ...pool, connect: tls });
}
