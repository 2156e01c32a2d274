// Stands in for what the library does not have, so that a script loads and fails only where it uses that.

/**
 * What `plugin check` lists.
 * @type {Set<string>}
 */
export const warnings = new Set();

/** @param {string} name */
export function refusal(name) {
  return new Error(`${name} is not supported in Sideroom's sandbox`);
}

/**
 * A value that fails with this name when it, or a member of it, is called.
 * @param {string} name
 * @returns {any}
 */
export function unsupported(name) {
  function fail() {
    throw refusal(name);
  }
  /** @type {ProxyHandler<object>} */
  const members = {
    get: (target, key) =>
      typeof key === "symbol" || key === "then" || key in target
        ? Reflect.get(target, key)
        : unsupported(`${name}.${key}`),
  };
  fail.prototype = new Proxy({}, members);
  return new Proxy(fail, members);
}

/**
 * The export that a script imports from a module of the library.
 * @param {Record<string, any>} module
 * @param {string} specifier
 * @param {string} name
 */
export function pick(module, specifier, name) {
  if (name in module) return module[name];
  if (name === "default" && Object.keys(module).length > 0) return { ...module };
  const whole = name === "default" ? `"${specifier}"` : `${name} from "${specifier}"`;
  warnings.add(`${whole} is not supported, and fails when it is used`);
  return unsupported(whole);
}
