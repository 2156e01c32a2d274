export interface Info {
  isFolder: boolean;
  size: number;
  modifiedMs: number;
}

/** Where files are kept. Paths are absolute and normal. Refusals are thrown as the SDK's failures. */
export interface Volume {
  stat(path: string): Info | undefined;
  /** Marks a path as wanted for itself, and not as one guess of a search. */
  watch?(path: string): void;
  /** `undefined` if there is no file, as for a folder. */
  read(path: string): Uint8Array | undefined;
  /** `undefined` if there is no folder. */
  list(path: string): { name: string; isFolder: boolean }[] | undefined;
  /** Makes the folders above it. */
  write(path: string, content: Uint8Array): void;
  makeFolder(path: string): void;
  /** A file, or an empty folder. */
  remove(path: string): void;
}
