/** Spells out control and direction characters, with which a text could pass for another. */
export const unmasked = (text: string) =>
  text.replace(/(?![\t\n]|\r\n)[\p{Cc}\p{Bidi_Control}\u200b]/gu, (character) => {
    return `\\u{${character.charCodeAt(0).toString(16)}}`;
  });

/** A program's output, without its colours and cursor moves. */
export const withoutEscapes = (text: string) =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  text.replace(/\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))?/g, "");
