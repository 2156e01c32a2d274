// node:net, for addresses. A plugin has no sockets.

import { codedError, standIns } from "./internal/errors.js";

/** @param {string} text */
export function isIPv4(text) {
  return /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){4}$/.test(`${text}.`);
}

/**
 * An address as a number of 128 bits, one of IPv4 as it is mapped into IPv6.
 * @param {string} text
 */
function numberOf(text) {
  const address = isIPv4(text) ? `::ffff:${text}` : String(text).replace(/%[\w.-]+$/, "");
  if (!/^[\da-f:.]+$/i.test(address) || !URL.canParse(`http://[${address}]`)) return undefined;
  const [head = [], tail = []] = new URL(`http://[${address}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, "0")).join("")}`);
}

/** @param {string} text */
export function isIPv6(text) {
  return !isIPv4(text) && numberOf(text) !== undefined;
}

/** @param {string} text */
export function isIP(text) {
  return isIPv4(text) ? 4 : isIPv6(text) ? 6 : 0;
}

/** @param {string} text */
function checked(text) {
  const number = numberOf(text);
  if (number === undefined) throw codedError("ERR_INVALID_ADDRESS", `${text} is no address`, Error);
  return number;
}

export class BlockList {
  /** @type {[first: bigint, last: bigint][]} */
  #ranges = [];

  /** @param {string} address */
  addAddress(address) {
    this.addRange(address, address);
  }

  /** @type {(first: string, last: string) => void} */
  addRange(first, last) {
    this.#ranges.push([checked(first), checked(last)]);
  }

  /** @type {(network: string, prefix: number) => void} */
  addSubnet(network, prefix) {
    const hosts = (1n << BigInt((isIPv4(network) ? 32 : 128) - prefix)) - 1n;
    this.#ranges.push([checked(network) & ~hosts, checked(network) | hosts]);
  }

  /** @param {string} address */
  check(address) {
    const number = numberOf(address) ?? -1n;
    return this.#ranges.some(([first, last]) => first <= number && number <= last);
  }
}

export default {
  ...standIns("net", "connect createConnection createServer Server Socket"),
  ...{ BlockList, isIP, isIPv4, isIPv6 },
};
