// node:os, for a made-up machine.

import { standIns } from "./internal/errors.js";
import { HOME, TEMPORARY } from "./internal/places.js";

export const EOL = "\n";
export const devNull = "/dev/null";
export const constants = {
  signals: { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGABRT: 6, SIGKILL: 9, SIGPIPE: 13, SIGTERM: 15 },
};

export const homedir = () => HOME;
export const tmpdir = () => TEMPORARY;
export const platform = () => "linux";
export const type = () => "Linux";
export const arch = () => "wasm32";
export const release = () => "0.0.0";
export const hostname = () => "sandbox";
export const endianness = () => "LE";
export const availableParallelism = () => 1;
export const cpus = () => [];
export const networkInterfaces = () => ({});
export const userInfo = () => ({
  username: "plugin",
  uid: -1,
  gid: -1,
  shell: null,
  homedir: HOME,
});

export default {
  ...standIns("os", "freemem loadavg totalmem uptime"),
  ...{ EOL, arch, availableParallelism, constants, cpus, devNull, endianness, homedir, hostname },
  ...{ networkInterfaces, platform, release, tmpdir, type, userInfo },
};
