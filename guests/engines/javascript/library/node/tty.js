// node:tty. A plugin has no terminal.

export const isatty = () => false;
export default { isatty };
