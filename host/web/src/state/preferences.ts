import { effect } from "@preact/signals";
import { language } from "../words";
import { stored } from "./stored";

export const theme = stored<"system" | "light" | "dark">("theme", "system");

effect(() => {
  document.documentElement.dataset.theme = theme.value;
  document.documentElement.lang = language.value;
});
