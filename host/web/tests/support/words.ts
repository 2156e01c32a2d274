import { chinese } from "../../src/words/chinese";
import { english } from "../../src/words/english";

export type Words = typeof english;

export const wordsFor = (locale?: string) => (locale === "zh-CN" ? chinese : english);
