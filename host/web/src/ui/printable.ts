// In a pattern, `DI` is Unicode's Default_Ignorable_Code_Point.
const EMOJI = String.raw`\p{Extended_Pictographic}[\p{Emoji_Modifier}\u{fe0e}\u{fe0f}]?`;

/** The sequences in which invisible characters only shape what is seen. */
const PROSE = [
  // A region's flag, a keycap, and any other emoji.
  String.raw`\u{1f3f4}[\u{e0061}-\u{e007a}]{5}\u{e007f}`,
  String.raw`[#*0-9]\u{fe0f}\u{20e3}`,
  String.raw`${EMOJI}(?:\u{200d}${EMOJI})*`,
  // A joiner in Persian, and one after an Indic virama.
  String.raw`\p{Join_Control}[\p{sc=Arabic}&&\p{L}]`,
  String.raw`[\p{Mn}--\p{sc=Inherited}--\p{DI}]\p{Join_Control}`,
  // An ideograph's variant, and the wide spaces of Chinese and Japanese.
  String.raw`\u{3000}{0,2}\p{Ideographic}\p{Variation_Selector}`,
  String.raw`\u{3000}{1,2}[[\p{L}\p{P}]--\p{ASCII}--\p{DI}]`,
];
const INVISIBLE = String.raw`[[\p{Cc}\p{Cf}\p{Z}\p{DI}]--[\t\n ]]`;
const PATTERN = new RegExp(`${PROSE.join("|")}|(${INVISIBLE})`, "gv");

/**
 * Writes each invisible or direction-changing character as an escape, for text that the user must
 * judge as it is. The terminal does the same, and tests/vectors/invisible.json holds both to the rule.
 */
export const spelledOut = (text: string) =>
  text.replace(PATTERN, (found, invisible?: string) => {
    if (!invisible) return found;
    return found === "\r" ? "\\r" : `\\u{${found.codePointAt(0)?.toString(16)}}`;
  });

/** A program's output, without its colours and cursor moves. */
export const withoutEscapes = (text: string) =>
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  text.replace(/\x1b(\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(\x07|\x1b\\))?/g, "");
