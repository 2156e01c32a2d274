/** What the engine's Rust code gives to the library. */
declare module "sideroom:engine" {
  /** UTF-8. */
  export function encode(text: string): Uint8Array<ArrayBuffer>;
  /** UTF-8, with U+FFFD for what is not. */
  export function decode(bytes: Uint8Array): string;
  /** `algorithm` is md5, sha1, sha256, sha384 or sha512. */
  export function digest(algorithm: string, bytes: Uint8Array): Uint8Array<ArrayBuffer>;
  export function randomBytes(count: number): Uint8Array<ArrayBuffer>;
  /** Blocks the instance, and counts against the call's deadline. */
  export function sleep(ms: number): void;
  /**
   * The parts of a URL, named as the class `URL` has them; undefined if it is none. With `part`,
   * that part is first set to `value`.
   */
  export function parseUrl(
    text: string,
    base: string | undefined,
    part: string | undefined,
    value: string | undefined,
  ): Record<string, string> | undefined;
  /** The full name of the module that `specifier` means in the module `from`. Throws if there is none. */
  export function resolve(from: string, specifier: string): string;
  /**
   * Runs a module once, at once, and gives its exports. For a CommonJS or JSON file, `default` is a
   * function of `exports, require, module, __filename, __dirname`.
   */
  export function load(name: string): any;
  export function isCommonJs(name: string): boolean;
  /** The line of the author's file, for a line of the code that was made from it. */
  export function sourceLine(path: string, line: number): number;
}
