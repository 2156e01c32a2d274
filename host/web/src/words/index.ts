import { stored } from "../state/stored";
import { chinese } from "./chinese";
import { english } from "./english";

export const LANGUAGES = { en: "English", "zh-CN": "中文" };

export const language = stored<keyof typeof LANGUAGES>(
  "language",
  navigator.language.startsWith("zh") ? "zh-CN" : "en",
);

/** The page's words, in the user's language. */
export const t = () => (language.value === "zh-CN" ? chinese : english);

export const compact = (count: number) =>
  new Intl.NumberFormat(language.value, { notation: "compact" }).format(count);

/** The time of day for today, else the date. */
export function when(at: number) {
  const date = new Date(at);
  return date.toDateString() === new Date().toDateString()
    ? date.toLocaleTimeString(language.value, { hour: "numeric", minute: "2-digit" })
    : date.toLocaleDateString(language.value, { month: "short", day: "numeric" });
}
