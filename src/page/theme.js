// Light or dark: the system's choice, until the reader makes one.
import { byId, fill } from "./dom.js";

export function startTheme() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  /** @param {boolean} dark */
  const apply = (dark) => {
    root.dataset.theme = dark ? "dark" : "light";
    fill(byId("theme"), dark ? "Light theme" : "Dark theme");
    dispatchEvent(new Event("themechange"));
  };
  system.onchange = () => apply(system.matches);
  byId("theme").addEventListener("click", () => {
    system.onchange = null;
    apply(root.dataset.theme !== "dark");
  });
  apply(system.matches);
}
