import { effect } from "@preact/signals";
import { language } from "../words";
import { stored } from "./stored";

export const THEMES = ["system", "light", "dark"] as const;
export const theme = stored<(typeof THEMES)[number]>("theme", "system");

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.lang = language.value;
});
