import { expect, test } from 'vitest';
import { isPrivateAddress } from '../../../src/research/collection/privateAddress.ts';

test.each(
  `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1 172.31.255.255 192.168.1.1 224.0.0.1
  255.255.255.255 :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1
  2001::1 2002:7f00:1:: fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1 invalid`.split(/\s+/),
)('%s is private', (address) => expect(isPrivateAddress(address)).toBe(true));

test.each(
  '1.1.1.1 100.128.0.1 172.15.255.255 172.32.0.1 2606:4700::1111 2001:4860::1 ::ffff:1.1.1.1 64:ff9b::101:101'.split(
    ' ',
  ),
)('%s is public', (address) => expect(isPrivateAddress(address)).toBe(false));
