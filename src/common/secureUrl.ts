const LOOPBACK_HOSTNAME = /^(localhost|127(\.\d+){3}|\[::1\])$/;

/** Whether a secret may be sent to the URL: it is HTTPS, or HTTP on a loopback host. */
export function isSecureUrl({ protocol, hostname }: URL): boolean {
  return protocol === 'https:' || (protocol === 'http:' && LOOPBACK_HOSTNAME.test(hostname));
}
