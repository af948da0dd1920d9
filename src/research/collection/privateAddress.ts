import { BlockList, isIP } from 'node:net';

/** The IANA special-purpose ranges that are not globally reachable, and Azure's platform address. */
const PRIVATE_IPV4 = `0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 168.63.129.16/32 169.254.0.0/16 172.16.0.0/12
  192.0.0.0/24 192.0.2.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3`;
/** Teredo, benchmarking, documentation and 6to4. */
const PRIVATE_IPV6 = '2001::/23 2001:db8::/32 2002::/16 3fff::/20';
/** Global unicast, and the two prefixes that embed an IPv4 address: IPv4-mapped and NAT64. */
const ROUTABLE_IPV6 = '2000::/3 ::ffff:0:0/96 64:ff9b::/96';

function createBlockList(subnets: string): BlockList {
  const list = new BlockList();
  for (const subnet of subnets.split(/\s+/)) {
    const [address = '', prefix] = subnet.split('/');
    if (isIP(address) === 6) list.addSubnet(address, Number(prefix), 'ipv6');
    else {
      // `BlockList` itself applies an IPv4 rule to the IPv4-mapped form.
      list.addSubnet(address, Number(prefix), 'ipv4');
      list.addSubnet(`64:ff9b::${address}`, 96 + Number(prefix), 'ipv6');
    }
  }
  return list;
}

const privateRanges = createBlockList(`${PRIVATE_IPV4} ${PRIVATE_IPV6}`);
const routableIpv6 = createBlockList(ROUTABLE_IPV6);

/** Whether `address` is anything but a globally reachable IPv4 or IPv6 address. */
export function isPrivateAddress(address: string): boolean {
  if (isIP(address) === 4) return privateRanges.check(address, 'ipv4');
  return !routableIpv6.check(address, 'ipv6') || privateRanges.check(address, 'ipv6');
}
