// What `stat` and `readdir` give. The host follows links, so nothing is one.

/** @import { Info } from "./volume.d.ts" */

export const constants = {
  ...{ F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1 },
  ...{
    O_RDONLY: 0,
    O_WRONLY: 1,
    O_RDWR: 2,
    O_CREAT: 64,
    O_EXCL: 128,
    O_TRUNC: 512,
    O_APPEND: 1024,
  },
  ...{ S_IFMT: 0o170000, S_IFDIR: 0o40000, S_IFREG: 0o100000, S_IFLNK: 0o120000 },
};

class Entry {
  #isFolder;

  /** @param {boolean} isFolder */
  constructor(isFolder) {
    this.#isFolder = isFolder;
  }

  isDirectory() {
    return this.#isFolder;
  }

  isFile() {
    return !this.#isFolder;
  }
}

for (const kind of ["SymbolicLink", "BlockDevice", "CharacterDevice", "FIFO", "Socket"]) {
  Object.defineProperty(Entry.prototype, `is${kind}`, { value: () => false });
}

export class Dirent extends Entry {
  /**
   * @param {{ name: string, isFolder: boolean }} entry
   * @param {string} folder
   */
  constructor({ name, isFolder }, folder) {
    super(isFolder);
    this.name = name;
    this.parentPath = folder;
    this.path = folder;
  }
}

export class Stats extends Entry {
  /** @param {Info} info */
  constructor({ isFolder, size, modifiedMs }) {
    super(isFolder);
    this.size = size;
    this.mode = isFolder ? constants.S_IFDIR | 0o700 : constants.S_IFREG | 0o600;
    this.mtimeMs = modifiedMs;
    Object.assign(this, { dev: 0, ino: 0, nlink: 1, uid: 0, gid: 0 });
    for (const time of ["atime", "mtime", "ctime", "birthtime"]) {
      Object.assign(this, { [time]: new Date(modifiedMs), [`${time}Ms`]: modifiedMs });
    }
  }
}
